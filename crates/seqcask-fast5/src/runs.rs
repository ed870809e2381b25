//! Run info from a read's `tracking_id`, `context_tags` and `channel_id`.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use foldhash::{HashMap, HashSet};
use hdf5_pure::Group;
use seqcask_io::Result;
use seqcask_model::{RunInfo, Tags, Time};

use crate::attributes::{Attributes, optional};
use crate::guard::with_identity;

/// What a read says of its run outside the two groups of tags.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) struct RunFacts {
    pub(crate) id: Option<String>,
    pub(crate) sample_rate: u16,
    pub(crate) digitisation: Option<u64>,
}

/// The runs of one file. Reads mostly share their tags through hard links, and then those are read once.
#[derive(Default)]
pub(crate) struct Runs(Mutex<Known>);

#[derive(Default)]
struct Known {
    by_origin: HashMap<(RunFacts, [Option<u64>; 2]), Arc<RunInfo>>,
    distinct: HashSet<Arc<RunInfo>>,
}

impl Runs {
    pub(crate) fn of(&self, home: Option<&Group>, facts: RunFacts) -> Result<Arc<RunInfo>> {
        let find = |name| {
            let (group, identity) = with_identity(|| home.map(|home| optional(home.group(name))).transpose());
            group.map(Option::flatten).map(|group| (identity.filter(|_| group.is_some()), group))
        };
        let (tracking, context) = (find("tracking_id")?, find("context_tags")?);
        let origin = (facts, [tracking.0, context.0]);
        if let Some(run) = self.known().by_origin.get(&origin) {
            return Ok(run.clone());
        }
        let tags = |group: Option<Group>| Attributes::of(group.as_ref()).map(Attributes::into_tags);
        let run = build(&origin.0, tags(tracking.1)?, tags(context.1)?);
        let mut known = self.known();
        let run = known.distinct.get(&run).cloned().unwrap_or_else(|| Arc::new(run));
        known.distinct.insert(run.clone());
        known.by_origin.insert(origin, run.clone());
        Ok(run)
    }

    fn known(&self) -> MutexGuard<'_, Known> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

fn build(facts: &RunFacts, tracking_id: Tags, context_tags: Tags) -> RunInfo {
    let find = |tags: &Tags, key: &str| tags.iter().find(|tag| tag.0 == key).map(|tag| tag.1.clone());
    let tracked = |key| find(&tracking_id, key).unwrap_or_default();
    let ((adc_min, adc_max), usual_device) = match facts.digitisation {
        Some(8192) => ((-4096, 4095), "minion"),
        Some(steps) => ((0, i16::try_from(steps.saturating_sub(1)).unwrap_or(i16::MAX)), "promethion"),
        None => ((0, 0), ""),
    };
    RunInfo {
        acquisition_id: facts.id.clone().unwrap_or_else(|| tracked("run_id")),
        acquisition_start_time: time(&tracked("exp_start_time")),
        adc_max,
        adc_min,
        experiment_name: String::new(),
        flow_cell_id: tracked("flow_cell_id"),
        flow_cell_product_code: tracked("flow_cell_product_code"),
        protocol_name: tracked("exp_script_name"),
        protocol_run_id: tracked("protocol_run_id"),
        protocol_start_time: time(&tracked("protocol_start_time")),
        sample_id: tracked("sample_id"),
        sample_rate: facts.sample_rate,
        sequencing_kit: find(&context_tags, "sequencing_kit").unwrap_or_default(),
        sequencer_position: tracked("device_id"),
        sequencer_position_type: find(&tracking_id, "device_type").unwrap_or_else(|| usual_device.into()),
        software: find(&tracking_id, "version")
            .map(|version| format!("MinKNOW {version}"))
            .unwrap_or_default(),
        system_name: tracked("host_product_serial_number"),
        system_type: tracked("host_product_code"),
        context_tags,
        tracking_id,
    }
}

/// Files up to 2016 give seconds since 1970, and later ones ISO 8601.
fn time(text: &str) -> Time {
    match text.parse::<u32>() {
        Ok(seconds) => Time(i64::from(seconds) * 1000),
        Err(_) => text.parse().unwrap_or_default(),
    }
}
