//! Choosing a block's orders from a sample of its contexts, without coding it twice.

use seqcask_entropy::cost::{BIT, log2};

use super::encode::symbol_of;
use super::model::{Counts, MAX_SMALL_ORDER, OTHER, Odds, Orders};
use super::tier::Spill;

/// How much time the choice of orders may cost, in coding and in decoding.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Effort {
    /// Only tables that stay in the cache.
    Small,
    /// A large table where it pays, of a kind that a decoder can fetch ahead: order 11, or 12 in large blocks.
    Large,
    /// A hashed table of order 12 or 13 where it pays.
    Hashed,
}

/// The order of the small table under a hashed one.
const UNDER_HASHED: u8 = 5;

/// The orders that code `bases` best within `effort`.
pub fn choose_orders(bases: &[u8], effort: Effort) -> Orders {
    let magnitude = magnitude(bases);
    let small = (magnitude.saturating_sub(12) / 2).clamp(1, MAX_SMALL_ORDER);
    let Some((large, needed_percent)) = large_orders(bases, small, effort) else {
        return Orders::plain(small);
    };
    let order = large.main.max(large.hashed);
    let (with_small, with_large, _) = sample_costs(bases, small.min(UNDER_HASHED), order, magnitude);
    if with_large + with_small * needed_percent / 100 < with_small { large } else { Orders::plain(small) }
}

fn magnitude(bases: &[u8]) -> u8 {
    bases.len().max(1).ilog2() as u8
}

/// The large table that `effort` allows, and the share of the bases' cost that it must save.
fn large_orders(bases: &[u8], small: u8, effort: Effort) -> Option<(Orders, u64)> {
    let magnitude = magnitude(bases);
    let hashed = |hashed| Orders { main: small.min(UNDER_HASHED), hashed, slot_bits: magnitude.min(25) };
    match effort {
        Effort::Small => None,
        Effort::Large if hashed(12).never_collides() => Some((hashed(12), 1)),
        // Below a megabase even a hashed table stays in the cache.
        Effort::Large if magnitude >= 20 => Some((fixed_order(bases.len(), 11), 0)),
        _ if magnitude < 8 => None,
        _ => Some((hashed(if (24..).contains(&magnitude) { 13 } else { 12 }), 0)),
    }
}

/// About how many bytes `bases` take within `effort`, lengths and patches aside, in far less time than coding them.
///
/// It is within a few percent unless the bases repeat a very short sequence.
pub fn forecast_size(bases: &[u8], effort: Effort) -> usize {
    let large = large_orders(bases, UNDER_HASHED, effort);
    let order = large.map_or(MAX_SMALL_ORDER, |(large, _)| large.main.max(large.hashed));
    let (with_small, with_large, samples) = sample_costs(bases, UNDER_HASHED, order, magnitude(bases));
    (with_small.min(with_large) / samples * bases.len() as u64 / (8 * BIT)) as usize
}

/// A main table alone, of `order` or of the highest that the format allows for so many bases.
pub fn fixed_order(bases: usize, order: u8) -> Orders {
    Orders::plain((bases.max(1).ilog2() as u8 / 2).min(order).clamp(1, 11))
}

/// The cost of the bases in a share of all contexts of `order`, without and with a table of that order,
/// and their number.
///
/// Whole contexts are sampled, not stretches of the block, since what a large table saves comes from repeats
/// that lie far apart.
fn sample_costs(bases: &[u8], small_order: u8, order: u8, magnitude: u8) -> (u64, u64, u64) {
    const CHUNK: usize = 1024;
    let small = static_odds(bases, small_order);
    let key_bits = 2 * u32::from(order);
    let kept_bits = key_bits - u32::from(magnitude.saturating_sub(12).clamp(4, 7));
    let (mut cells, mut spill) = (vec![0u32; 1 << kept_bits], Spill::default());
    // The offset keeps a run of one base, which would outweigh all else, from always being sampled.
    let multiplier = 0x9E37_79B1u32 << (32 - key_bits);
    let mix = |history: u32| (history ^ 0x1B4E_27D8).wrapping_mul(multiplier);
    let sampled_below = 1 << (32 - key_bits + kept_bits);
    let cost = |odds: Odds, symbol| log2(odds.total.into()) - log2(odds.interval(symbol).1.into());
    let (mut with_small, mut with_large, mut samples) = (BIT, BIT, 1);
    let (mut history, mut sampled) = (0u32, [0u32; CHUNK]);
    for chunk in bases.chunks(CHUNK) {
        let mut count = 0;
        for &base in chunk {
            let is_sampled = mix(history) < sampled_below;
            // Any two bits that tell the bases apart will do here, and these need no table.
            history = history << 2 | u32::from(base >> 1 & 3);
            sampled[count % CHUNK] = history;
            count += usize::from(is_sampled);
        }
        samples += count as u64;
        for &entry in &sampled[..count] {
            let (context, symbol) = (entry >> 2, entry as usize & 3);
            let cell = &mut cells[(mix(context) >> (32 - key_bits)) as usize];
            let fallback = small[context as usize % small.len()];
            with_small += cost(fallback, symbol);
            with_large += cost(spill.odds(*cell).if_mature_else(fallback), symbol);
            spill.learn(cell, symbol);
        }
    }
    (with_small, with_large, samples)
}

/// The odds of a small table, learned from stretches all over the block.
fn static_odds(bases: &[u8], order: u8) -> Vec<Odds> {
    const STRETCH: usize = 256;
    let mut table = vec![Counts::new(5); 1 << (2 * order)];
    let (mask, mut history) = (table.len() - 1, 0);
    for stretch in bases.chunks(STRETCH).step_by(bases.len() / (STRETCH * table.len()) + 1) {
        for &base in stretch.iter().filter(|&&base| symbol_of(base) != OTHER) {
            let symbol = usize::from(base >> 1 & 3);
            table[history].learn(symbol);
            history = (history << 2 | symbol) & mask;
        }
    }
    table.iter().map(Odds::of).collect()
}
