//! Id lists and tables as people save them.

mod ids;
mod rows;

pub use ids::IdList;
