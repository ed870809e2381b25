//! One read's groups and attributes, as a read of the common model.

use std::sync::{Arc, LazyLock};

use hdf5_pure::{Datatype, Group};
use seqcask_io::{Result, little_endian};
use seqcask_model::{Calibration, EndReason, Read, ReadId, RunInfo, Scaling};

use crate::attributes::{Attributes, optional};
use crate::guard::damaged;
use crate::layout::{Home, Layout};
use crate::runs::{RunFacts, Runs};
use crate::signal::Stored;

pub(crate) struct Described {
    pub(crate) read: Read,
    pub(crate) stored: Stored,
    /// The attributes that are there, but whose values are ambiguous or do not fit, and so gave way to defaults.
    pub(crate) doubts: Vec<&'static str>,
}

/// `None` if the read has no raw signal. `id` is improved as soon as the read's own attribute is known.
/// Without `runs`, only the id and the signal are looked at.
pub(crate) fn describe(
    home: &Home,
    layout: Layout,
    runs: Option<&Runs>,
    id: &mut ReadId,
) -> Result<Option<Described>> {
    let group = home.group.clone()?;
    let child = |name| {
        Ok::<_, seqcask_io::Error>(
            group.as_ref().map(|group| optional(group.group(name))).transpose()?.flatten(),
        )
    };
    let Some(raw_group) = (if layout == Layout::MultiRead { child("Raw")? } else { home.raw.clone() }) else {
        return Ok(None);
    };
    let raw = Attributes::of(Some(&raw_group))?;
    if let Some(text) = raw.text("read_id").map(str::trim).filter(|text| !text.is_empty()) {
        *id = text.into();
    }
    let Some(dataset) = optional(raw_group.dataset("Signal"))? else { return Ok(None) };
    let stored = Stored::of(&dataset)?;
    let Some(runs) = runs else {
        static NO_RUN: LazyLock<Arc<RunInfo>> = LazyLock::new(Arc::default);
        let read = Read::new(id.clone(), NO_RUN.clone(), Calibration { offset: f32::NAN, scale: f32::NAN });
        return Ok(Some(Described {
            read: Read { num_samples: stored.samples, ..read },
            stored,
            doubts: Vec::new(),
        }));
    };

    let own = Attributes::of(group.as_ref().filter(|_| layout == Layout::MultiRead))?;
    let channel = Attributes::of(child("channel_id")?.as_ref())?;
    let sample_rate = channel
        .number("sampling_rate")
        .filter(|rate| (1.0..65536.0).contains(rate))
        .map_or(0, |rate| rate as u16);
    let facts = RunFacts {
        id: own.text("run_id").map(str::to_owned),
        sample_rate,
        digitisation: channel.count("digitisation"),
    };
    let [offset, range, steps] =
        ["offset", "range", "digitisation"].map(|name| channel.number(name).unwrap_or(f64::NAN));
    let calibration = Calibration { offset: offset as f32, scale: (range / steps) as f32 };

    let mut doubts = Vec::new();
    let end_reason = end_reason(&raw_group, &raw)?.unwrap_or_else(|| {
        doubts.push("end_reason");
        EndReason::Unknown
    });
    let float = |name| raw.number(name).map_or(f32::NAN, |number| number as f32);
    let mut read = Read {
        num_samples: stored.samples,
        read_number: count(&raw, "read_number", &mut doubts),
        start: count(&raw, "start_time", &mut doubts),
        channel: count(&channel, "channel_number", &mut doubts),
        well: count(&raw, "start_mux", &mut doubts),
        end_reason_forced: end_reason.is_forced_by_default(),
        end_reason,
        median_before: float("median_before"),
        num_minknow_events: count(&raw, "num_minknow_events", &mut doubts),
        tracked_scaling: Scaling {
            shift: float("tracked_scaling_shift"),
            scale: float("tracked_scaling_scale"),
        },
        predicted_scaling: Scaling {
            shift: float("predicted_scaling_shift"),
            scale: float("predicted_scaling_scale"),
        },
        num_reads_since_mux_change: count(&raw, "num_reads_since_mux_change", &mut doubts),
        time_since_mux_change: raw.number("time_since_mux_change").unwrap_or(0.0) as f32,
        ..Read::new(id.clone(), runs.of(group.as_ref(), facts)?, calibration)
    };
    if let Some(pore_type) = own.text("pore_type") {
        read.pore_type = pore_type.into();
    }
    Ok(Some(Described { read, stored, doubts }))
}

fn count<T: TryFrom<u64> + Default>(
    attributes: &Attributes,
    name: &'static str,
    doubts: &mut Vec<&'static str>,
) -> T {
    attributes.count(name).and_then(|count| count.try_into().ok()).unwrap_or_else(|| {
        doubts.extend(attributes.get(name).map(|_| name));
        T::default()
    })
}

/// `None` if the reason cannot be told. Its numbers differ between files, so the names of its own enum decide.
fn end_reason(group: &Group, attributes: &Attributes) -> Result<Option<EndReason>> {
    let by_name =
        |name: &str| if name == "partial" { Some(EndReason::Unknown) } else { EndReason::known(name) };
    if attributes.get("end_reason").is_none() {
        return Ok(Some(EndReason::Unknown));
    }
    let Some(number) = attributes.count("end_reason") else {
        return Ok(attributes.text("end_reason").and_then(by_name));
    };
    if let Some(Datatype::Enumeration { members, .. }) =
        group.attr_datatypes().map_err(damaged)?.get("end_reason")
    {
        return Ok(members
            .iter()
            .find(|member| little_endian(&member.value) == number)
            .and_then(|member| by_name(&member.name)));
    }
    // All releases agree on the first four.
    Ok(["unknown", "partial", "mux_change", "unblock_mux_change"]
        .get(number as usize)
        .copied()
        .and_then(by_name))
}
