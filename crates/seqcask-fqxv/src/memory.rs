//! How much memory the process may use.

/// The budget where the system does not say what it has.
const UNKNOWN_TOTAL: u64 = 8_000_000_000;

/// Half of the machine's memory, or of the process's limit: that of `ulimit -v`, or of a cluster job's control group.
pub(crate) fn default_budget() -> u64 {
    let read = |path: &str| std::fs::read_to_string(path).unwrap_or_default();
    let number = |text: &str| text.split_whitespace().find_map(|word| word.parse::<u64>().ok());
    let mut limits = Vec::from_iter(number(&read("/proc/meminfo")).map(|kibibytes| kibibytes << 10));
    let own_limits = read("/proc/self/limits");
    limits.extend(own_limits.lines().find_map(|line| number(line.strip_prefix("Max address space")?)));
    for line in read("/proc/self/cgroup").lines() {
        let (root, file) = match line.split(':').nth(1) {
            Some("") => ("/sys/fs/cgroup", "memory.max"),
            Some("memory") => ("/sys/fs/cgroup/memory", "memory.limit_in_bytes"),
            _ => continue,
        };
        let groups = std::path::Path::new(line.splitn(3, ':').nth(2).unwrap_or("/")).ancestors();
        limits.extend(groups.filter_map(|group| number(&read(&format!("{root}{}/{file}", group.display())))));
    }
    limits.into_iter().min().unwrap_or(UNKNOWN_TOTAL) / 2
}
