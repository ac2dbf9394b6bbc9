use crate::{Error, Result};
use proofhouse_sys as sys;
use std::ffi::{c_char, c_void, CStr};
use std::ptr;
use std::sync::atomic::{AtomicBool, Ordering};

/// A flag that cancels a call when any thread sets it, or `None`.
pub type Cancel<'a> = Option<&'a AtomicBool>;

unsafe extern "C" fn goes_on(flag: *mut c_void, _fraction: f64) -> bool {
    // SAFETY: `call` passes a flag that outlives the library's call.
    !unsafe { &*flag.cast::<AtomicBool>() }.load(Ordering::Relaxed)
}

/// Gives `function` a monitor and a place for the message, and turns its status into a result.
pub(crate) fn call(
    cancel: Cancel,
    function: impl FnOnce(
        &sys::proofhouse_monitor,
        &mut sys::proofhouse_error,
    ) -> sys::proofhouse_status,
) -> Result<()> {
    let never = AtomicBool::new(false);
    let flag = cancel.unwrap_or(&never);
    if flag.load(Ordering::Relaxed) {
        return Err(Error::new(sys::PROOFHOUSE_CANCELLED, "cancelled"));
    }
    let monitor = sys::proofhouse_monitor {
        phase: None,
        progress: Some(goes_on),
        user: flag.as_ptr().cast(),
        reserved: [ptr::null_mut(); 5],
    };
    let mut error = sys::proofhouse_error { message: [0; 1024] };
    match function(&monitor, &mut error) {
        sys::PROOFHOUSE_OK => Ok(()),
        status => {
            // SAFETY: The library ends every message with a zero byte.
            let message = unsafe { CStr::from_ptr(error.message.as_ptr()) };
            Err(Error::new(status, message.to_string_lossy()))
        }
    }
}

/// # Safety
/// `text` is a result that the library returned, and is not used again.
pub(crate) unsafe fn take_text(text: *mut c_char) -> String {
    let copy = CStr::from_ptr(text).to_string_lossy().into_owned();
    sys::proofhouse_free(text.cast());
    copy
}
