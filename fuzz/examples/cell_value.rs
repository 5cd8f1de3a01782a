#![no_main]

libfuzzer_sys::fuzz_target!(|text: &str| matrixgen::fuzzing::cell_value(text));
