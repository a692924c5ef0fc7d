//! Any text gives tokens or a message that can be shown.

#![no_main]

use ferry_clc::Sources;
use ferry_clc::preprocess::{Environment, preprocess};
use ferry_clc::token::TokenKind;
use ferry_fuzz::Itself;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let text = String::from_utf8_lossy(bytes);
    let environment = Environment {
        defines: &[],
        include_dirs: &[],
        resolver: &Itself(&text),
        predefined: &|name| (name == "NULL").then(|| "((void*)0)".into()),
    };
    let (mut sources, mut messages) = (Sources::new(), Vec::new());
    let file = sources.add_file("fuzz.cl", &text);
    match file.and_then(|file| preprocess(&mut sources, file, &environment, &mut messages)) {
        Ok(tokens) => assert_eq!(tokens.last().map(|token| token.kind), Some(TokenKind::End)),
        Err(error) => messages.push(error),
    }
    assert!(messages.iter().all(|message| !message.render(&sources).is_empty()));
});
