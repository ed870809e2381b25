//! Hints to the memory system. They change speed, never results.
#![allow(unsafe_code)]

/// Starts loading the cache line of `items[index]`. An index past the end does no harm.
#[inline(always)]
pub fn prefetch<T>(items: &[T], index: usize) {
    let address = items.as_ptr().wrapping_add(index);
    #[cfg(target_arch = "x86_64")]
    // SAFETY: a prefetch never faults, whatever the address, and every x86-64 CPU has it.
    unsafe {
        std::arch::x86_64::_mm_prefetch::<{ std::arch::x86_64::_MM_HINT_T0 }>(address.cast());
    }
    #[cfg(not(target_arch = "x86_64"))]
    let _ = address;
}

/// Asks for huge pages under the whole capacity of `items`. Call it before the memory is first written.
///
/// A large table that is read at random then misses the TLB far less often, and a large buffer fills with far
/// fewer page faults.
pub fn prefer_huge_pages<T>(items: &Vec<T>) {
    #[cfg(target_os = "linux")]
    {
        const HUGE_PAGE: usize = 2 << 20;
        // Whole small pages around the buffer are named, since advice for a part of the allocator's mapping
        // would split it, and growing the buffer would then have to copy it.
        const PAGE: usize = 4096;
        let size = items.capacity() * size_of::<T>();
        if size >= 2 * HUGE_PAGE {
            let lead = items.as_ptr().addr() % PAGE;
            let start = items.as_ptr().cast::<libc::c_void>().cast_mut().wrapping_byte_sub(lead);
            // SAFETY: this advice changes how pages are backed, not their content. A refusal is harmless.
            unsafe { libc::madvise(start, lead + size, libc::MADV_HUGEPAGE) };
        }
    }
    #[cfg(not(target_os = "linux"))]
    let _ = items;
}
