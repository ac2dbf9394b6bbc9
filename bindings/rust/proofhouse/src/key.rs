use crate::call::{call, take_text};
use crate::input::Named;
use crate::{Cancel, Context, Generator, Input, Result};
use proofhouse_sys as sys;
use std::ffi::c_char;
use std::ptr;

/// A proof that has been verified.
#[derive(Clone, Debug)]
pub struct Proof {
    /// The text of snarkjs's proof.json.
    pub proof: String,
    /// The text of snarkjs's public.json.
    pub public: String,
}

/// # Safety
/// If `function` succeeds, it has set both texts to results that the library returned.
unsafe fn take_proof(
    cancel: Cancel,
    function: impl FnOnce(
        &mut *mut c_char,
        &mut *mut c_char,
        &sys::proofhouse_monitor,
        &mut sys::proofhouse_error,
    ) -> sys::proofhouse_status,
) -> Result<Proof> {
    let (mut proof, mut public) = (ptr::null_mut(), ptr::null_mut());
    call(cancel, |monitor, error| {
        function(&mut proof, &mut public, monitor, error)
    })?;
    Ok(Proof {
        proof: take_text(proof),
        public: take_text(public),
    })
}

/// A .zkey, open for many proofs.
pub struct Key {
    raw: *mut sys::proofhouse_key,
    _file: Named<'static>,
    _context: Context,
}

// SAFETY: Any thread may use or close a key.
unsafe impl Send for Key {}
// SAFETY: Threads may share a key.
unsafe impl Sync for Key {}

impl Drop for Key {
    fn drop(&mut self) {
        // SAFETY: No call is using it, and what it borrows is dropped after this.
        unsafe { sys::proofhouse_key_close(self.raw) }
    }
}

impl Key {
    /// Opens a key. Bytes are copied.
    pub fn open(context: &Context, zkey: Input, cancel: Cancel) -> Result<Self> {
        let file = zkey.named(c"the key")?.into_owned();
        let mut raw = ptr::null_mut();
        // SAFETY: The key keeps the bytes and the context that it borrows.
        call(cancel, |monitor, error| unsafe {
            sys::proofhouse_key_open(&mut raw, context.raw(), file.raw(), monitor, error)
        })?;
        Ok(Self {
            raw,
            _file: file,
            _context: context.clone(),
        })
    }

    /// Proves a .wtns.
    pub fn prove(&self, wtns: Input, cancel: Cancel) -> Result<Proof> {
        let wtns = wtns.named(c"the witness")?;
        // SAFETY: The key and the witness outlive the call, and a success sets both texts.
        unsafe {
            take_proof(cancel, |proof, public, monitor, error| {
                sys::proofhouse_prove(proof, public, self.raw, wtns.raw(), monitor, error)
            })
        }
    }

    /// Computes the witness of some input JSON, and proves it.
    pub fn full_prove(&self, generator: &Generator, input: Input, cancel: Cancel) -> Result<Proof> {
        let input = input.named(c"the input")?;
        // SAFETY: All three arguments outlive the call, and a success sets both texts.
        unsafe {
            take_proof(cancel, |proof, public, monitor, error| {
                sys::proofhouse_fullprove(
                    proof,
                    public,
                    self.raw,
                    generator.raw,
                    input.raw(),
                    monitor,
                    error,
                )
            })
        }
    }

    /// Gives the text of snarkjs's verification_key.json.
    pub fn verification_key(&self) -> Result<String> {
        let mut text = ptr::null_mut();
        // SAFETY: The key outlives the call, and a success sets the text.
        unsafe {
            call(None, |_, error| {
                sys::proofhouse_export_vk(&mut text, self.raw, error)
            })?;
            Ok(take_text(text))
        }
    }
}
