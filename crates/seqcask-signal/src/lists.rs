//! Id lists and tables as people save them.

mod ids;
mod routes;
mod rows;

pub use ids::IdList;
pub use routes::{Routes, RoutesBuilder, TableColumns, escape_for_path};
