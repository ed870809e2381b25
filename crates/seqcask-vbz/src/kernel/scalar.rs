use super::Done;

pub(super) fn unpack(control: &[u8], data: &[u8], samples: &mut [i16], done: Done) -> Option<usize> {
    let mut previous = samples[..done.samples].last().copied().unwrap_or(0);
    let mut at = done.bytes;
    for (index, sample) in samples.iter_mut().enumerate().skip(done.samples) {
        let wide = control[index / 8] >> (index % 8) & 1;
        let high = data.get(at + usize::from(wide))? * wide;
        let zigzag = u16::from_le_bytes([*data.get(at)?, high]);
        at += 1 + usize::from(wide);
        previous = previous.wrapping_add(((zigzag >> 1) ^ (zigzag & 1).wrapping_neg()) as i16);
        *sample = previous;
    }
    Some(at)
}

pub(super) fn pack(samples: &[i16], control: &mut [u8], data: &mut [u8], done: Done) -> usize {
    let mut previous = samples[..done.samples].last().copied().unwrap_or(0);
    let mut at = done.bytes;
    control[done.samples / 8..].fill(0);
    for (index, &sample) in samples.iter().enumerate().skip(done.samples) {
        let difference = sample.wrapping_sub(previous);
        previous = sample;
        let zigzag = ((difference << 1) ^ (difference >> 15)) as u16;
        let wide = u8::from(zigzag > 0xFF);
        control[index / 8] |= wide << (index % 8);
        data[at..at + 2].copy_from_slice(&zigzag.to_le_bytes());
        at += 1 + usize::from(wide);
    }
    at
}

/// Always inlined, so that it is vectorised with its caller's features.
#[inline(always)]
pub(super) fn calibrate(samples: &[i16], offset: f32, scale: f32, current: &mut [f32]) {
    for (current, &sample) in current.iter_mut().zip(samples) {
        *current = (f32::from(sample) + offset) * scale;
    }
}
