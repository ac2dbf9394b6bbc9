//! All of `proofhouse/proofhouse.h`, which gives each item's contract.
#![no_std]
#![allow(non_camel_case_types)]

use core::ffi::{c_char, c_uint, c_void};

pub type proofhouse_status = c_uint;
pub const PROOFHOUSE_OK: proofhouse_status = 0;
pub const PROOFHOUSE_INVALID: proofhouse_status = 1;
pub const PROOFHOUSE_BAD_INPUT: proofhouse_status = 2;
pub const PROOFHOUSE_BAD_ARGUMENT: proofhouse_status = 3;
pub const PROOFHOUSE_IO_ERROR: proofhouse_status = 4;
pub const PROOFHOUSE_NO_MEMORY: proofhouse_status = 5;
pub const PROOFHOUSE_CANCELLED: proofhouse_status = 6;
pub const PROOFHOUSE_UNSAFE_KEY: proofhouse_status = 7;
pub const PROOFHOUSE_FILE_EXISTS: proofhouse_status = 8;
pub const PROOFHOUSE_DEVICE_ERROR: proofhouse_status = 9;

pub type proofhouse_fault = c_uint;
pub const PROOFHOUSE_NO_FAULT: proofhouse_fault = 0;
pub const PROOFHOUSE_INPUT_FAULT: proofhouse_fault = 1;
pub const PROOFHOUSE_KEY_FAULT: proofhouse_fault = 2;
pub const PROOFHOUSE_MACHINE_FAULT: proofhouse_fault = 3;

macro_rules! opaque {
    ($($name:ident),*) => {$(
        #[repr(C)]
        pub struct $name {
            _private: [u8; 0],
            _marker: core::marker::PhantomData<(*mut u8, core::marker::PhantomPinned)>,
        }
    )*};
}
opaque!(
    proofhouse_context,
    proofhouse_key,
    proofhouse_generator,
    proofhouse_job
);

#[repr(C)]
#[derive(Clone, Copy)]
pub struct proofhouse_error {
    pub message: [c_char; 1024],
}

#[repr(C)]
#[derive(Clone, Copy)]
pub struct proofhouse_input {
    pub name: *const c_char,
    pub bytes: *const c_void,
    pub size: usize,
}

#[repr(C)]
#[derive(Clone, Copy)]
pub struct proofhouse_monitor {
    pub phase: Option<unsafe extern "C" fn(*mut c_void, *const c_char, bool)>,
    pub progress: Option<unsafe extern "C" fn(*mut c_void, f64) -> bool>,
    pub user: *mut c_void,
    pub reserved: [*mut c_void; 5],
}

#[repr(C)]
pub struct proofhouse_device_event {
    pub kind: *const c_char,
    pub kernel: *const c_char,
    pub cause: *const c_char,
    pub device: c_uint,
    pub start: f64,
    pub end: f64,
    pub bytes: u64,
}

#[repr(C)]
#[derive(Clone, Copy)]
pub struct proofhouse_options {
    pub size: usize,
    pub backend: *const c_char,
    pub threads: c_uint,
    pub resident_keys: bool,
    pub memory_limit: u64,
    pub device_memory: u64,
    pub on_device_event: Option<unsafe extern "C" fn(*mut c_void, *const proofhouse_device_event)>,
    pub user: *mut c_void,
    pub precompute_memory: u64,
}

#[repr(C)]
#[derive(Clone, Copy)]
pub struct proofhouse_generator_options {
    pub size: usize,
    pub cache_folder: *const c_char,
    pub records_tape: bool,
    pub symbols: proofhouse_input,
    pub timeout: f64,
}

#[repr(C)]
#[derive(Clone, Copy)]
pub struct proofhouse_job_options {
    pub size: usize,
    pub first_partition: c_uint,
    pub partition_count: c_uint,
    pub miner: u64,
    pub generator: *const proofhouse_generator,
}

#[repr(C)]
pub struct proofhouse_result {
    pub proof: *const c_void,
    pub proof_size: usize,
    pub public_json: *const c_char,
    pub partitions: c_uint,
    pub partitions_proved: c_uint,
    pub fault: proofhouse_fault,
    pub caveat: *const c_char,
}

extern "C" {
    pub fn proofhouse_file(path: *const c_char) -> proofhouse_input;
    pub fn proofhouse_bytes(
        name: *const c_char,
        bytes: *const c_void,
        size: usize,
    ) -> proofhouse_input;
    pub fn proofhouse_version() -> *const c_char;
    pub fn proofhouse_free(result: *mut c_void);

    pub fn proofhouse_context_create(
        context: *mut *mut proofhouse_context,
        threads: c_uint,
        backend: *const c_char,
        error: *mut proofhouse_error,
    ) -> proofhouse_status;
    pub fn proofhouse_context_create_with(
        context: *mut *mut proofhouse_context,
        options: *const proofhouse_options,
        error: *mut proofhouse_error,
    ) -> proofhouse_status;
    pub fn proofhouse_context_threads(context: *const proofhouse_context) -> c_uint;
    pub fn proofhouse_context_backend(context: *const proofhouse_context) -> *const c_char;
    pub fn proofhouse_context_destroy(context: *mut proofhouse_context);

    pub fn proofhouse_key_open(
        key: *mut *mut proofhouse_key,
        context: *mut proofhouse_context,
        file: proofhouse_input,
        monitor: *const proofhouse_monitor,
        error: *mut proofhouse_error,
    ) -> proofhouse_status;
    pub fn proofhouse_key_close(key: *mut proofhouse_key);
    pub fn proofhouse_prove(
        proof_json: *mut *mut c_char,
        public_json: *mut *mut c_char,
        key: *const proofhouse_key,
        wtns: proofhouse_input,
        monitor: *const proofhouse_monitor,
        error: *mut proofhouse_error,
    ) -> proofhouse_status;

    pub fn proofhouse_generator_open(
        generator: *mut *mut proofhouse_generator,
        context: *mut proofhouse_context,
        wasm: proofhouse_input,
        options: *const proofhouse_generator_options,
        monitor: *const proofhouse_monitor,
        error: *mut proofhouse_error,
    ) -> proofhouse_status;
    pub fn proofhouse_generator_close(generator: *mut proofhouse_generator);
    pub fn proofhouse_calculate_witness(
        wtns: *mut *mut c_void,
        size: *mut usize,
        generator: *const proofhouse_generator,
        input_json: proofhouse_input,
        monitor: *const proofhouse_monitor,
        error: *mut proofhouse_error,
    ) -> proofhouse_status;
    pub fn proofhouse_fullprove(
        proof_json: *mut *mut c_char,
        public_json: *mut *mut c_char,
        key: *const proofhouse_key,
        generator: *const proofhouse_generator,
        input_json: proofhouse_input,
        monitor: *const proofhouse_monitor,
        error: *mut proofhouse_error,
    ) -> proofhouse_status;

    pub fn proofhouse_export_vk(
        vk_json: *mut *mut c_char,
        key: *const proofhouse_key,
        error: *mut proofhouse_error,
    ) -> proofhouse_status;
    pub fn proofhouse_verify(
        context: *mut proofhouse_context,
        vk_json: proofhouse_input,
        public_json: proofhouse_input,
        proof_json: proofhouse_input,
        monitor: *const proofhouse_monitor,
        error: *mut proofhouse_error,
    ) -> proofhouse_status;
    pub fn proofhouse_setup(
        context: *mut proofhouse_context,
        r1cs: proofhouse_input,
        zkey_path: *const c_char,
        replace: bool,
        monitor: *const proofhouse_monitor,
        error: *mut proofhouse_error,
    ) -> proofhouse_status;
    pub fn proofhouse_check(
        context: *mut proofhouse_context,
        r1cs: proofhouse_input,
        wtns_or_zkey: proofhouse_input,
        monitor: *const proofhouse_monitor,
        error: *mut proofhouse_error,
    ) -> proofhouse_status;
    pub fn proofhouse_info(
        text: *mut *mut c_char,
        context: *mut proofhouse_context,
        file: proofhouse_input,
        error: *mut proofhouse_error,
    ) -> proofhouse_status;

    pub fn proofhouse_job_create(
        job: *mut *mut proofhouse_job,
        context: *mut proofhouse_context,
        input: proofhouse_input,
        options: *const proofhouse_job_options,
        error: *mut proofhouse_error,
    ) -> proofhouse_status;
    pub fn proofhouse_job_open_key(
        key: *mut *mut proofhouse_key,
        job: *mut proofhouse_job,
        keys: proofhouse_input,
        monitor: *const proofhouse_monitor,
        error: *mut proofhouse_error,
    ) -> proofhouse_status;
    pub fn proofhouse_job_prove(
        job: *mut proofhouse_job,
        key: *const proofhouse_key,
        monitor: *const proofhouse_monitor,
        error: *mut proofhouse_error,
    ) -> proofhouse_status;
    pub fn proofhouse_job_verify(
        job: *mut proofhouse_job,
        keys: proofhouse_input,
        proof: proofhouse_input,
        monitor: *const proofhouse_monitor,
        error: *mut proofhouse_error,
    ) -> proofhouse_status;
    pub fn proofhouse_job_cancel(job: *mut proofhouse_job);
    pub fn proofhouse_job_result(job: *mut proofhouse_job) -> *const proofhouse_result;
    pub fn proofhouse_job_destroy(job: *mut proofhouse_job);
}
