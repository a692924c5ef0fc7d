//! Any text gives a syntax tree or a message that can be shown.

#![no_main]

use ferry_fuzz::Itself;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let text = String::from_utf8_lossy(bytes);
    if let Err(failure) = ferry_clc::check_syntax("fuzz.cl", &text, &Itself(&text)) {
        assert!(failure.to_string().contains("error"));
    }
});
