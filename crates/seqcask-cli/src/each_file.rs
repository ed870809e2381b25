use std::path::{Path, PathBuf};

use seqcask::Result;
use seqcask::io::pipeline;

/// Examines files in order. Small ones share the threads; a large one gets them all.
pub(crate) fn for_each_file<T: Send>(
    paths: &[PathBuf],
    examine: impl Fn(&Path) -> T + Sync,
    mut consume: impl FnMut(&Path, T) -> Result<()>,
) -> Result<()> {
    const SMALL: u64 = 4 << 20;
    let mut indices = 0..paths.len();
    pipeline::ordered(
        |(index, _): &mut (usize, Option<T>)| Ok(indices.next().map(|next| *index = next).is_some()),
        |(index, result), (): &mut ()| {
            let path = &paths[*index];
            *result = path.metadata().is_ok_and(|metadata| metadata.len() < SMALL).then(|| examine(path));
            Ok(())
        },
        |(index, result)| consume(&paths[*index], result.take().unwrap_or_else(|| examine(&paths[*index]))),
    )
}
