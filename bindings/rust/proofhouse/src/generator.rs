use crate::call::call;
use crate::input::{c_text, Named};
use crate::{Cancel, Context, Input, Result};
use proofhouse_sys as sys;
use std::path::Path;
use std::time::Duration;
use std::{mem, ptr, slice};

/// A generator's options. Start from `GeneratorOptions::default()`.
#[derive(Clone, Copy, Default)]
pub struct GeneratorOptions<'a> {
    /// The circuit's .sym, with which messages name signals and components.
    pub symbols: Option<Input<'a>>,
    /// Where the module's tape is stored, to be loaded by later processes.
    pub cache_folder: Option<&'a Path>,
    /// Processor time for one witness. Zero is ten minutes.
    pub timeout: Duration,
}

/// A circuit's .wasm, open for many witnesses.
pub struct Generator {
    pub(crate) raw: *mut sys::proofhouse_generator,
    _symbols: Option<Named<'static>>,
    _context: Context,
}

// SAFETY: Any thread may use or close a generator.
unsafe impl Send for Generator {}
// SAFETY: Threads may share a generator.
unsafe impl Sync for Generator {}

impl Drop for Generator {
    fn drop(&mut self) {
        // SAFETY: No call is using it, and what it borrows is dropped after this.
        unsafe { sys::proofhouse_generator_close(self.raw) }
    }
}

impl Generator {
    /// Reads the module and records its tape, which makes each witness quicker.
    pub fn open(
        context: &Context,
        wasm: Input,
        options: GeneratorOptions,
        cancel: Cancel,
    ) -> Result<Self> {
        let wasm = wasm.named(c"the module")?;
        let symbols = options.symbols.map(|file| file.named(c"the .sym"));
        let symbols = symbols.transpose()?.map(Named::into_owned);
        let folder = options.cache_folder.map(c_text).transpose()?;
        let none = sys::proofhouse_input {
            name: ptr::null(),
            bytes: ptr::null(),
            size: 0,
        };
        let given = sys::proofhouse_generator_options {
            size: mem::size_of::<sys::proofhouse_generator_options>(),
            cache_folder: folder.as_ref().map_or(ptr::null(), |name| name.as_ptr()),
            records_tape: true,
            symbols: symbols.as_ref().map_or(none, Named::raw),
            timeout: options.timeout.as_secs_f64(),
        };
        let mut raw = ptr::null_mut();
        // SAFETY: The generator keeps the symbols and the context, and the rest outlives the call.
        call(cancel, |monitor, error| unsafe {
            sys::proofhouse_generator_open(
                &mut raw,
                context.raw(),
                wasm.raw(),
                &given,
                monitor,
                error,
            )
        })?;
        Ok(Self {
            raw,
            _symbols: symbols,
            _context: context.clone(),
        })
    }

    /// Gives the contents of a .wtns, from input JSON.
    pub fn witness(&self, input: Input, cancel: Cancel) -> Result<Vec<u8>> {
        let input = input.named(c"the input")?;
        let (mut bytes, mut size) = (ptr::null_mut(), 0);
        // SAFETY: The generator and the input outlive the call.
        call(cancel, |monitor, error| unsafe {
            sys::proofhouse_calculate_witness(
                &mut bytes,
                &mut size,
                self.raw,
                input.raw(),
                monitor,
                error,
            )
        })?;
        // SAFETY: The call succeeded, so these are `size` bytes that the library returned.
        unsafe {
            let witness = slice::from_raw_parts(bytes.cast::<u8>(), size).to_vec();
            sys::proofhouse_free(bytes);
            Ok(witness)
        }
    }
}
