#![no_main]

// An input is `matrix.toml`, a line `---`, and a template.
libfuzzer_sys::fuzz_target!(|text: &str| {
    let (config, template) = text.split_once("\n---\n").unwrap_or(("", text));
    matrixgen::fuzzing::sources(config, template);
});
