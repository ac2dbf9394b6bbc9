use proofhouse_sys as sys;
use std::fmt;

/// Why a call failed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ErrorKind {
    /// The proof is invalid, or the witness unsatisfied.
    Invalid,
    /// A file is malformed, mismatched or beyond a limit.
    BadInput,
    /// An option is out of range.
    BadArgument,
    /// A file could not be read or written.
    Io,
    /// Memory or threads ran out, or the memory limit is too low.
    NoMemory,
    /// The call's flag was set.
    Cancelled,
    /// A proof under this key could reveal the witness.
    UnsafeKey,
    /// A GPU that was named is missing, out of memory or faulty.
    Device,
    /// A status of a newer library.
    Other,
}

/// A failure in the library. Its message names the file and the cause, and no witness value.
#[derive(Clone, Debug)]
pub struct Error {
    kind: ErrorKind,
    message: String,
}

/// The result of a call.
pub type Result<T> = std::result::Result<T, Error>;

impl Error {
    pub(crate) fn new(status: sys::proofhouse_status, message: impl Into<String>) -> Self {
        let kind = match status {
            sys::PROOFHOUSE_INVALID => ErrorKind::Invalid,
            sys::PROOFHOUSE_BAD_INPUT => ErrorKind::BadInput,
            sys::PROOFHOUSE_BAD_ARGUMENT => ErrorKind::BadArgument,
            sys::PROOFHOUSE_IO_ERROR => ErrorKind::Io,
            sys::PROOFHOUSE_NO_MEMORY => ErrorKind::NoMemory,
            sys::PROOFHOUSE_CANCELLED => ErrorKind::Cancelled,
            sys::PROOFHOUSE_UNSAFE_KEY => ErrorKind::UnsafeKey,
            sys::PROOFHOUSE_DEVICE_ERROR => ErrorKind::Device,
            _ => ErrorKind::Other,
        };
        Self {
            kind,
            message: message.into(),
        }
    }

    /// Why the call failed.
    pub fn kind(&self) -> ErrorKind {
        self.kind
    }
}

impl fmt::Display for Error {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.message)
    }
}

impl std::error::Error for Error {}
