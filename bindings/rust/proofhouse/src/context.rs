use crate::call::call;
use crate::input::c_text;
use crate::{Cancel, Input, Result};
use proofhouse_sys as sys;
use std::sync::Arc;
use std::{mem, ptr};

/// A context's options. Start from `Options::default()`.
#[derive(Clone, Debug, Default)]
pub struct Options {
    /// Zero is the cores that affinity and the cgroup allow.
    pub threads: u32,
    /// A name such as "avx2" or "cuda:0". The default is "auto".
    pub backend: Option<String>,
    /// Bytes for the whole process. A proof waits until it fits. Zero is no limit.
    pub memory_limit: u64,
    /// Reads each open key into memory at its first proof, if the limit has room.
    pub resident_keys: bool,
    /// The most bytes for precomputed points, which speed up keys that are in memory.
    pub precompute_memory: u64,
}

struct Owned(*mut sys::proofhouse_context);

// SAFETY: Any thread may use or destroy a context.
unsafe impl Send for Owned {}
// SAFETY: Threads may share a context.
unsafe impl Sync for Owned {}

impl Drop for Owned {
    fn drop(&mut self) {
        // SAFETY: Each key and generator holds a clone of the context, so none is left.
        unsafe { sys::proofhouse_context_destroy(self.0) }
    }
}

/// A thread pool, a back end and a memory limit. Clones share them. It does not survive `fork`.
#[derive(Clone)]
pub struct Context(Arc<Owned>);

impl Context {
    /// Starts a context with the default options.
    pub fn new() -> Result<Self> {
        Self::with(&Options::default())
    }

    /// Starts a context.
    pub fn with(options: &Options) -> Result<Self> {
        let backend = c_text(options.backend.as_deref().unwrap_or("auto"))?;
        let given = sys::proofhouse_options {
            size: mem::size_of::<sys::proofhouse_options>(),
            backend: backend.as_ptr(),
            threads: options.threads,
            resident_keys: options.resident_keys,
            memory_limit: options.memory_limit,
            device_memory: 0,
            on_device_event: None,
            user: ptr::null_mut(),
            precompute_memory: options.precompute_memory,
        };
        let mut made = ptr::null_mut();
        // SAFETY: The options and the back end's name outlive the call.
        call(None, |_, error| unsafe {
            sys::proofhouse_context_create_with(&mut made, &given, error)
        })?;
        Ok(Self(Arc::new(Owned(made))))
    }

    pub(crate) fn raw(&self) -> *mut sys::proofhouse_context {
        self.0 .0
    }

    /// Returns `Ok` only if the proof is valid. A well-formed proof that is not gives
    /// [`ErrorKind::Invalid`](crate::ErrorKind::Invalid).
    pub fn verify(
        &self,
        verification_key: Input,
        public: Input,
        proof: Input,
        cancel: Cancel,
    ) -> Result<()> {
        let key = verification_key.named(c"the verification key")?;
        let public = public.named(c"the list of public signals")?;
        let proof = proof.named(c"the proof")?;
        // SAFETY: The context and the inputs outlive the call.
        call(cancel, |monitor, error| unsafe {
            sys::proofhouse_verify(
                self.raw(),
                key.raw(),
                public.raw(),
                proof.raw(),
                monitor,
                error,
            )
        })
    }
}
