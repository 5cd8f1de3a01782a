//! The entry point of an optimised build for glibc, in place of Rust's own. `build.rs` decides where it is used.
//!
//! Rust's reads `/proc/self/maps` and maps a second stack, only to put a stack overflow into words.
//! The limits on nesting leave none to report.

#![expect(unsafe_code)]
// A test harness has its own `main`, but is linked with the same arguments.
#![cfg_attr(test, expect(dead_code))]

use std::ffi::{c_char, c_int};

const CACHE_LINE: usize = 64;
/// Pages cost nothing until they are touched, while each growth of the heap is a system call.
const HEAP_STEP: c_int = 4 << 20;

// From `link/order.ld`.
unsafe extern "C" {
    static plain_code_start: u8;
    static plain_code_end: u8;
}

// SAFETY: with `no_main`, nothing else has this name.
#[cfg_attr(not(test), unsafe(no_mangle))]
extern "C" fn main() -> c_int {
    // SAFETY: there is no other thread yet, no handler is installed, and the path is a C string.
    unsafe {
        // As Rust's would: no file takes the place of a closed stream, and a closed pipe is an error to handle.
        for stream in libc::STDIN_FILENO..=libc::STDERR_FILENO {
            if libc::fcntl(stream, libc::F_GETFD) == -1 {
                libc::open(c"/dev/null".as_ptr(), libc::O_RDWR);
            }
        }
        libc::signal(libc::SIGPIPE, libc::SIG_IGN);
        libc::mallopt(libc::M_TOP_PAD, HEAP_STEP);
    }
    cache_plain_code();
    // Returning would not flush the output.
    std::process::exit(matrixgen::run().into())
}

/// Linked statically, glibc asks `/proc` for the binary's folder, in case it is to load a library from there.
/// None is ever loaded, so this gives glibc's own answer for an unknown folder.
// SAFETY: the name is the linker's, from `--wrap` in `build.rs`.
#[unsafe(no_mangle)]
extern "C" fn __wrap__dl_get_origin() -> *const c_char {
    std::ptr::without_provenance(usize::MAX)
}

/// Most code runs only once. Reading it in order is quicker than waiting for memory at every jump.
fn cache_plain_code() {
    let (start, end) = (&raw const plain_code_start, &raw const plain_code_end);
    for address in (start.addr()..end.addr()).step_by(CACHE_LINE) {
        // SAFETY: the linker puts the two symbols around one section, which is mapped and never written.
        unsafe { start.with_addr(address).read_volatile() };
    }
}
