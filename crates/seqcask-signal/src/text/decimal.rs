/// Appends what `format!("{value:.8}")` gives, several times as fast.
#[inline]
pub(super) fn push_eight_decimals(out: &mut Vec<u8>, value: f64) {
    const SCALE: u64 = 100_000_000;
    if value.is_nan() {
        return out.extend_from_slice(b"NaN");
    }
    if value.abs() >= 1e11 {
        return out.extend(format!("{value:.8}").bytes());
    }
    // value = mantissa / 2^shift exactly. Anything too small for the shift rounds to zero anyway.
    let bits = value.abs().to_bits();
    let (mantissa, shift) = (bits & ((1 << 52) - 1) | 1 << 52, (1075 - (bits >> 52)).min(127));
    let exact = u128::from(mantissa) * u128::from(SCALE);
    let half_to_even = (1 << (shift - 1)) - 1 + (exact >> shift & 1);
    let scaled = ((exact + half_to_even) >> shift) as u64;
    if value.is_sign_negative() {
        out.push(b'-');
    }
    let mut digits = itoa::Buffer::new();
    out.extend_from_slice(digits.format(scaled / SCALE).as_bytes());
    // The leading 1 keeps the fraction's zeros, and gives way to the point.
    let point = out.len();
    out.extend_from_slice(&digits.format((SCALE + scaled % SCALE) as u32).as_bytes()[..9]);
    out[point] = b'.';
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn agrees_with_the_standard_library() {
        let mut rng = fastrand::Rng::with_seed(1);
        let edges = [
            0.0,
            -0.0,
            5e-9,
            1.0 / 512.0,
            3.0 / 512.0,
            0.999_999_996,
            -1e-300,
            1e11,
            f64::INFINITY,
            f64::NAN,
        ];
        let random = (0..20_000).map(|index| match index % 3 {
            0 => f64::from_bits(rng.u64(..)),
            1 => f64::from(rng.f32() * 400.0 - 100.0),
            _ => rng.u64(..1 << 48) as f64 / 5000.0,
        });
        for value in edges.into_iter().chain(random) {
            let mut text = Vec::new();
            push_eight_decimals(&mut text, value);
            assert_eq!(String::from_utf8(text).unwrap(), format!("{value:.8}"));
        }
    }
}
