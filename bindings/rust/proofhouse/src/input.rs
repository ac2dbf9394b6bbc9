use crate::{Error, Result};
use proofhouse_sys as sys;
use std::borrow::Cow;
use std::ffi::{CStr, CString, OsStr};
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

/// A file, given by its path or as bytes. It has no `Debug`, because the bytes may be a witness.
#[derive(Clone, Copy)]
pub enum Input<'a> {
    /// A path.
    File(&'a Path),
    /// A file's contents.
    Bytes(&'a [u8]),
}

impl<'a> Input<'a> {
    /// The input at a path.
    pub fn file(path: &'a (impl AsRef<Path> + ?Sized)) -> Self {
        Self::File(path.as_ref())
    }

    /// An input in memory, such as JSON in a `str`.
    pub fn bytes(bytes: &'a (impl AsRef<[u8]> + ?Sized)) -> Self {
        Self::Bytes(bytes.as_ref())
    }

    /// `name` is for messages about bytes.
    pub(crate) fn named(self, name: &CStr) -> Result<Named<'a>> {
        Ok(match self {
            Self::File(path) => Named {
                name: c_text(path)?,
                bytes: None,
            },
            Self::Bytes(bytes) => Named {
                name: name.into(),
                bytes: Some(bytes.into()),
            },
        })
    }
}

pub(crate) fn c_text(text: impl AsRef<OsStr>) -> Result<CString> {
    CString::new(text.as_ref().as_bytes()).map_err(|_| {
        Error::new(
            sys::PROOFHOUSE_BAD_ARGUMENT,
            "a path or a name must not hold a zero byte",
        )
    })
}

/// What a `proofhouse_input` points to. Moving it does not move its name or its bytes.
pub(crate) struct Named<'a> {
    name: CString,
    bytes: Option<Cow<'a, [u8]>>,
}

impl Named<'_> {
    pub(crate) fn into_owned(self) -> Named<'static> {
        Named {
            name: self.name,
            bytes: self.bytes.map(|bytes| bytes.into_owned().into()),
        }
    }

    pub(crate) fn raw(&self) -> sys::proofhouse_input {
        // SAFETY: These two functions only store their arguments.
        unsafe {
            match &self.bytes {
                Some(bytes) => {
                    sys::proofhouse_bytes(self.name.as_ptr(), bytes.as_ptr().cast(), bytes.len())
                }
                None => sys::proofhouse_file(self.name.as_ptr()),
            }
        }
    }
}
