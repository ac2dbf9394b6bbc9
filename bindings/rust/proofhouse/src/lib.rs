//! Groth16 proofs for circom circuits.
//!
//! A [`Context`] owns the threads. Its keys and generators stay open across proofs, and threads may
//! share all three. A long call takes an optional flag, and ends with [`ErrorKind::Cancelled`] once
//! any thread sets that.
#![warn(missing_docs, clippy::undocumented_unsafe_blocks)]

mod call;
mod context;
mod error;
mod generator;
mod input;
mod key;

pub use call::Cancel;
pub use context::{Context, Options};
pub use error::{Error, ErrorKind, Result};
pub use generator::{Generator, GeneratorOptions};
pub use input::Input;
pub use key::{Key, Proof};
