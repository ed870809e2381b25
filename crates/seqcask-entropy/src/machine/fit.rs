//! Chooses a machine's states and transitions from a sample.

use seqcask_cpu::Level;

use super::{LANES, MAX_STATES, lane_length, max_states};
use crate::cost::{self, BYTE, classify};
use crate::rans::histogram;

/// The sample is one stretch in so many, within these sizes.
const SAMPLE_SHARE: usize = 32;
const STRETCH: usize = 128;
const MIN_SAMPLE: usize = 1 << 13;
const MAX_SAMPLE: usize = 1 << 16;

/// So few states' tables fit the first cache, which more must pay for by saving a hundredth.
const FEW_STATES: usize = 4;

const REFINEMENTS: usize = 2;

/// For each state and byte, the next state.
pub(super) type Transitions = Vec<[u8; 256]>;

/// A state machine that suits some data.
#[derive(Clone, Debug)]
pub struct Machine {
    pub(super) lowest: u8,
    /// The number of bytes from the lowest to the highest.
    pub(super) alphabet: usize,
    pub(super) transitions: Transitions,
    estimate: usize,
}

impl Machine {
    /// Fits a machine to `src`, in which bytes of similar value are taken to have similar successors.
    pub fn fit(src: &[u8]) -> Self {
        Level::current().specialize(
            #[inline(always)]
            |_| Self::fit_inlined(src),
        )
    }

    /// About how many bytes [`Self::encode`] will write for the data that the machine was fitted to.
    pub fn estimate(&self) -> usize {
        self.estimate
    }

    #[inline(always)]
    fn fit_inlined(src: &[u8]) -> Self {
        let (lowest, highest) =
            src.iter().fold((u8::MAX, 0), |(low, high), &byte| (low.min(byte), high.max(byte)));
        let alphabet = usize::from(highest.saturating_sub(lowest)) + 1;
        let wanted = (src.len() / SAMPLE_SHARE).clamp(MIN_SAMPLE, MAX_SAMPLE);
        // An odd stride does not fall in step with reads of one length.
        let sample = src.chunks(STRETCH).step_by((src.len() / wanted) | 1).collect::<Vec<_>>().concat();
        let frequencies = histogram(&sample).map(u64::from);

        let judged = |transitions: Transitions| {
            let counts = walk(&transitions, &sample);
            let coded =
                counts.iter().map(|counts| cost::entropy(counts)).sum::<u64>() / sample.len().max(1) as u64;
            let table = 2 * counts.as_flattened().iter().filter(|&&count| count > 0).count();
            let mut bytes =
                (coded * (LANES * lane_length(src.len())) as u64 / BYTE) as usize + table + 4 * LANES;
            if transitions.len() > FEW_STATES {
                bytes += bytes / 100;
            }
            (bytes, transitions, counts)
        };
        let mut sizes = vec![FEW_STATES, max_states(alphabet)];
        sizes.dedup();
        let starts = sizes
            .into_iter()
            .flat_map(|states| [by_last(&frequencies, states), by_last_two(&frequencies, states)]);
        let mut best = starts
            .chain([vec![[0; 256]]])
            .map(judged)
            .min_by_key(|(bytes, ..)| *bytes)
            .expect("there are candidates");
        for _ in 0..REFINEMENTS {
            let next = judged(refined(&best.1, &best.2, &sample));
            if next.0 >= best.0 {
                break;
            }
            best = next;
        }
        Self { lowest: lowest.min(highest), alphabet, transitions: best.1, estimate: best.0 }
    }
}

/// The state is the class of the last byte.
fn by_last(frequencies: &[u64; 256], states: usize) -> Transitions {
    let classes = classify(frequencies, states as u64);
    vec![std::array::from_fn(|byte| classes[byte]); states]
}

/// The state is a coarser class of the last byte, and whether the one before it was among the high ones.
fn by_last_two(frequencies: &[u64; 256], states: usize) -> Transitions {
    let (classes, halves) = (classify(frequencies, states as u64 / 2), classify(frequencies, 2));
    let from = |state: usize| {
        let half =
            classes.iter().rposition(|&class| usize::from(class) == state / 2).map_or(0, |byte| halves[byte]);
        std::array::from_fn(|byte| 2 * classes[byte] + half)
    };
    (0..states).map(from).collect()
}

/// How often each byte comes in each state.
fn walk(transitions: &Transitions, sample: &[u8]) -> Vec<[u32; 256]> {
    let mut counts = vec![[0; 256]; transitions.len()];
    let mut state = 0;
    for byte in sample.iter().map(|&byte| usize::from(byte)) {
        counts[state][byte] += 1;
        state = transitions[state][byte].into();
    }
    counts
}

/// One round of clustering: each transition goes to the state that codes what follows it best.
#[inline(always)]
fn refined(transitions: &Transitions, counts: &[[u32; 256]], sample: &[u8]) -> Transitions {
    // Costs are in sixteenths of a bit. A transition moves only for a gain of this much, which noise seldom gives.
    const INERTIA: u32 = 64;
    let mut prices = [[0; MAX_STATES]; 256];
    for (state, counts) in counts.iter().enumerate() {
        let total = cost::log2(5 * counts.iter().map(|&count| u64::from(count)).sum::<u64>() + 100);
        for (prices, &count) in prices.iter_mut().zip(counts) {
            prices[state] = ((total - cost::log2(5 * u64::from(count) + 1)) * 16 / cost::BIT) as u32;
        }
    }
    let mut costs = vec![[0u32; MAX_STATES]; 256 * transitions.len()];
    let mut state = 0;
    for &[symbol, following] in sample.array_windows() {
        let (cost, price) = (&mut costs[256 * state + usize::from(symbol)], prices[usize::from(following)]);
        *cost = std::array::from_fn(|next| cost[next] + price[next]);
        state = transitions[state][usize::from(symbol)].into();
    }
    let mut refined = transitions.clone();
    for (next, costs) in refined.as_flattened_mut().iter_mut().zip(&costs).filter(|(_, costs)| costs[0] > 0) {
        let (cost, best) = costs[..transitions.len()].iter().zip(0..).min().expect("a machine has a state");
        if cost + INERTIA < costs[usize::from(*next)] {
            *next = best;
        }
    }
    refined
}
