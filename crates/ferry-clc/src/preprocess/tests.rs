use super::*;

struct Files<'a>(&'a [(&'a str, &'a str)]);

impl IncludeResolver for Files<'_> {
    fn read(&self, path: &str) -> io::Result<Option<String>> {
        if path.ends_with("locked.h") {
            return Err(io::ErrorKind::PermissionDenied.into());
        }
        let found = self.0.iter().find(|(name, _)| *name == path.replace('\\', "/"));
        Ok(found.map(|(_, text)| text.to_string()))
    }
}

struct Outcome {
    sources: Sources,
    tokens: Result<Vec<Token>>,
    warnings: Vec<Diagnostic>,
}

impl Outcome {
    fn text(&self) -> String {
        let tokens = self.tokens.as_ref().unwrap_or_else(|e| panic!("{}", e.render(&self.sources)));
        let word = |token: &Token| match token.kind {
            TokenKind::Pragma(words) => format!("<{}>", self.sources.text(words)),
            kind => kind.spelling(&self.sources).to_owned(),
        };
        assert_eq!(tokens.last().unwrap().kind, TokenKind::End);
        tokens[..tokens.len() - 1].iter().map(word).collect::<Vec<_>>().join(" ")
    }

    fn error(&self) -> String {
        self.tokens.as_ref().map(Vec::len).unwrap_err().render(&self.sources)
    }
}

fn run_with(source: &str, files: &[(&str, &str)], defines: &[Define]) -> Outcome {
    let mut sources = Sources::new();
    let file = sources.add_file("src/k.cl", source).unwrap();
    let environment = Environment {
        defines,
        include_dirs: &["lib".to_owned()],
        resolver: &Files(files),
        predefined: &|name| (name == "CHAR_BIT").then_some("8".into()),
    };
    let mut warnings = Vec::new();
    let tokens = preprocess(&mut sources, file, &environment, &mut warnings);
    Outcome { sources, tokens, warnings }
}

fn run(source: &str) -> Outcome {
    run_with(source, &[], &[])
}

#[track_caller]
fn gives(source: &str, expected: &str) {
    let outcome = run(source);
    assert_eq!(outcome.text(), expected, "from {source:?}");
    assert_eq!(outcome.warnings, []);
}

#[track_caller]
fn fails(source: &str, expected: &str) {
    let error = run(source).error();
    assert!(error.contains(expected), "{error}");
}

#[test]
fn splits_tokens_at_their_longest() {
    gives("a+++b<<=c->d...e..f", "a ++ + b <<= c -> d ... e . . f");
    gives("1e+3f+.5 0x1p-2 1..x v.s0", "1e+3f + .5 0x1p-2 1..x v . s0");
    gives(r#"L'a' '\'' "a\"//b" Lx größe"#, r#"L'a' '\'' "a\"//b" Lx größe"#);
    gives("%:define J(a,b) a%:%:b\nJ(x,y)<:1:><%%>", "xy [ 1 ] { }");
}

#[test]
fn every_way_of_saving_a_file_reads_alike() {
    let plain = "#define A 1 \\\n + 2 // c\nin\\\nt A /* \u{fffd}\n */ __LINE__ +\\ \n= \"a\\\nb\"";
    let marked = format!("\u{feff}{plain}\n\u{1a}");
    let no_break = plain.replace("t A", "t\u{a0}A");
    for text in
        [plain, &plain.replace('\n', "\r\n"), &plain.replace('\n', "\r"), &marked, &no_break]
    {
        gives(text, "int 1 + 2 5 += \"ab\"");
    }
    gives("// continued \\\n hidden\nshown /\\\n* c *\\\n/", "shown");
}

#[test]
fn a_macro_is_not_expanded_inside_itself() {
    gives("#define A B A\n#define B A B\nA", "A B A");
    gives("#define ID(x) x\n#define N ID(N) + 1\nID(ID(N))", "N + 1");
    gives("#define P(n) n-Q\n#define Q(n) P(n)\nP(1)(2)", "1 - 2 - Q");
    gives("#define OPEN ID(OPEN\n#define ID(x) x\nOPEN)", "OPEN");
    gives("#define F(x) [x]\nF(F(1)) F F\n(2) F", "[ [ 1 ] ] F [ 2 ] F");
    gives("#define E\n#define F() 1\n#define ID(x) x\nF E () ID(F E ())", "F ( ) 1");
}

#[test]
fn arguments_nest_and_may_be_empty_or_hold_directives() {
    gives("#define F(a, b) a|b\nF((1,2),) F(,)", "( 1 , 2 ) | |");
    gives("#define F (x) x\nF(1)", "( x ) x ( 1 )");
    gives("#define F(a) a a\n#define G(x) x\nF(\n#if G(0)\n1\n#else\n2\n#endif\n)", "2 2");
    gives("#define DROP(a)\n#define F(a, b) a\nDROP(F(1)) end", "end");
}

#[test]
fn stringifies() {
    let head = "#define S(...) #__VA_ARGS__\n#define X(a) S(a)\n#define N 4\n#define E\n";
    gives(&format!("{head}S(N) X(N) S() S( a  +\nb,c )"), r#""N" "4" "" "a + b,c""#);
    gives(&format!(r#"{head}S("a\n" '"') X(a E.b) X(-N)"#), r#""\"a\\n\" '\"'" "a .b" "-4""#);
    fails(&format!(r"{head}S(\)"), "closing \" is missing");
}

#[test]
fn pastes() {
    let head = "#define J(a,b,c) < a##b##c >\n#define X(a,b) J(a,b,)\n#define N 4\n#define vN 9\n";
    gives(&format!("{head}J(v,N,) X(float,N) J(,,) J(,x,)"), "< 9 > < float4 > < > < x >");
    gives(&format!("{head}J(a b,,c d) J(<,<,=) J(1e,-,3)"), "< a bc d > < <<= > < 1e-3 >");
    gives("#define AB a ## b\n#define H # ## #\nAB H", "ab ##");
    fails(&format!("{head}J(+,-,)"), "`+-`, which is not one token");
    fails(&format!("{head}J(/,*,)"), "not one token");
}

#[test]
fn takes_variable_arguments() {
    gives("#define P(f, ...) p(f, ##__VA_ARGS__)\nP(a) P(a,b,c)", "p ( a ) p ( a , b , c )");
    gives("#define V(all...) {all}\nV() V(1,(2,3))", "{ } { 1 , ( 2 , 3 ) }");
    fails("#define P(a, b, ...)\nP(1)", "takes at least 2 arguments, not 1");
}

#[test]
fn conditions_use_the_widest_integers() {
    let holding = [
        "1 + 2 * 3 == 7 && (1 + 2) * 3 == 9 && 7 - 2 - 1 == 4",
        "-1 < 0 && -1 > 0u && ~0u == 18446744073709551615 && 0xffffffffffffffff > 0",
        "-7 / 2 == -3 && -7 % 2 == -1 && -8 >> 1u == -4 && 1 << 40 == 0x10000000000L",
        "(-9223372036854775807 - 1) / -1 < 0 && 1 << 200 == 0",
        "(1 ? -1 : 0u) > 0 && (0 ? 1 : 0 ? 2 : 3) == 3 && (1 ? 0 ? 4 : 5 : 6) == 5",
        "(1 || 1 / 0) && !(0 && 1 % 0) && (1 ? 1 : 1 / 0)",
        r"'a' == 97 && '\n' == 10 && '\377' < 0 && '\x41' == 0101 && '\\' == 92",
        "defined CHAR_BIT && defined(__LINE__) && !defined NOPE && CHAR_BIT == 8 && NOPE == 0",
        "(6 & 3 | 8 ^ 1) == 11 && (0, 1) && true && !false && 0b11 == 3",
    ];
    for condition in holding {
        gives(&format!("#if {condition}\nyes\n#endif\n#if !({condition})\nno\n#endif"), "yes");
    }
    gives("#define HAS defined(X)\n#define X 0\n#if HAS\nyes\n#endif", "yes");
    gives(&format!("#if {}1{}\nyes\n#endif", "(-".repeat(50_000), ")".repeat(50_000)), "yes");
}

#[test]
fn takes_one_branch_and_reads_nothing_of_the_others() {
    gives("#if 0\na\n#elif 1\nb\n#elif 1/0\nc\n#else\nd\n#endif", "b");
    gives(
        "#ifdef X\ndon't @\n#bogus\n#if (\n#else\n#endif\n/*\n#endif */\n#else\nok\n#endif",
        "ok",
    );
    gives("#\n  /* c */ # /* c */ ifndef X\nok\n#endif // X", "ok");
}

#[test]
fn names_each_malformed_input() {
    let cases = [
        ("#if\n#endif", "found the end of the line"),
        ("#if 1.5\n#endif", "found `1.5`"),
        ("#if 99999999999999999999\n#endif", "at most 64 bits"),
        ("#if 1 2\n#endif", "expected an operator"),
        ("#if (1\n#endif", "has no `)`"),
        ("#if 1 ? 2\n#endif", "has no `:`"),
        ("#if 1 / 0\n#endif", "division by zero"),
        ("#if defined(\n#endif", "a macro's name"),
        ("\n#if 0\n", "k.cl:2:1"),
        ("#endif", "no `#if`"),
        ("#if 1\n#else\n#else\n#endif", "only `#endif`"),
        ("#define", "a macro's name"),
        ("#define defined", "cannot be"),
        ("#define F(a, a)", "already has"),
        ("#define F(a,)", "one name"),
        ("#define F(..., a)", "follow `...`"),
        ("#define F(a", "no `)`"),
        ("#define F(a) #b", "`#` must"),
        ("#define F a ##", "each side"),
        ("#define F(a)\nF(1, 2)", "takes 1 argument, not 2"),
        ("#define F()\nF(1)", "takes 0 arguments, not 1"),
        ("#define F(a)\nF(1", "no closing `)`"),
        ("#error don't do  this", "#error don't do  this"),
        ("#inclde <a>", "unknown directive `#inclde`"),
        ("#include", "needs \"a file name\""),
        ("#include <a", "no closing >"),
        ("#include \"\"", "is empty"),
        ("#include \"no.h\"", "cannot find the included file `no.h`"),
        ("#include \"locked.h\"", "permission denied"),
        ("#line x", "line number"),
        ("_Pragma(1)", "one string"),
        ("a /* b", "never closed"),
        ("x = \"abc;", "closing \" is missing"),
        ("x = \u{201c}a", "U+201C"),
        ("x \u{fffd}", "not UTF-8"),
        ("k\0e\0", "NUL"),
    ];
    for (source, expected) in cases {
        fails(source, expected);
    }
}

#[test]
fn only_warns_of_redefinitions_and_extra_tokens() {
    let outcome =
        run("#define A 1\n#define A  1\n#define A 2\n#ifdef A B\nA\n#endif A\n#warning hm");
    assert_eq!(outcome.text(), "2");
    let lines = outcome.warnings.iter().map(|w| outcome.sources.position(w.span).unwrap().line);
    assert_eq!(lines.collect::<Vec<_>>(), [3, 4, 6, 7]);
    assert_eq!(run(&"#warning x\n".repeat(500)).warnings.len(), limits::MAX_WARNINGS + 1);
}

#[test]
fn predefined_macros_behave_as_any_other() {
    gives("CHAR_BIT\n#undef CHAR_BIT\nCHAR_BIT __COUNTER__ __COUNTER__", "8 CHAR_BIT 0 1");
    gives("#define L __LINE__\n\nL __FILE__", "3 \"src/k.cl\"");
}

#[test]
fn an_option_is_one_macro_body() {
    let defines =
        [Define::parse("SQ(x)=x*x"), Define::parse("ON"), Define::new("V", "1\n#undef ON")];
    assert_eq!(run_with("SQ(2) V ON", &[], &defines).text(), "2 * 2 1 # undef 1 1");
    for bad in [Define::new("A\n#define B", ""), Define::new("", ""), Define::new("A", "/*")] {
        assert!(run_with("", &[], &[bad]).error().contains("in the option `-D"));
    }
}

#[test]
fn passes_pragmas_on() {
    gives("#define all 1\n#pragma OPENCL EXTENSION all:enable", "<OPENCL EXTENSION all : enable>");
    gives("#define N 4\n#pragma unroll N\nfor", "<unroll 4> for");
    gives("#define P(x) _Pragma(#x)\n#define N 2\na P(unroll N) b", "a <unroll 2> b");
    gives(
        "#define A 1\n#pragma push_macro(\"A\")\n#undef A\nA\n#pragma pop_macro(\"A\")\nA",
        "A 1",
    );
}

#[test]
fn includes_look_beside_the_includer_first() {
    let files = [
        ("src/a.h", "near"),
        ("lib/a.h", "far"),
        ("lib/sub/b.h", "\u{feff}#include \"c.h\""),
        ("lib/sub/c.h", "nested"),
    ];
    let source = "#include \"a.h\"\n#include <a.h>\n#define H <sub/b.h>\n#include H\n\
                  #define S(x) #x\n#include S(a.h)\nend";
    assert_eq!(run_with(source, &files, &[]).text(), "near far nested near end");
}

#[test]
fn has_include_looks_where_include_does() {
    let holds = |test: &str| {
        let source = format!("#define H <b.h>\n#define b c\n#if {test}\n1\n#endif");
        run_with(&source, &[("src/a.h", "#error read"), ("lib/b.h", "")], &[]).text() == "1"
    };
    assert!(holds("defined __has_include && __has_include(\"a.h\") && __has_include(<b.h>)"));
    assert!(holds("__has_include(H)") && !holds("__has_include(<a.h>)"));
    gives("#ifdef __has_include\nx\n#endif", "x");
    fails("#if __has_include(a.h)\n#endif", "needs \"a file name\"");
    fails("#if __has_include(\"a.h\"\n#endif", "takes one file name");
}

#[test]
fn guards_and_once_hold_only_where_they_should() {
    let twice = |text, between| {
        let source = format!("#include \"a.h\"\n{between}\n#include \"a.h\"\n#include <a.h>");
        run_with(&source, &[("src/a.h", text), ("lib/a.h", text)], &[]).text()
    };
    assert_eq!(twice("#pragma once\nx", ""), "x");
    assert_eq!(twice("#ifndef G\n#define G\nx\n#endif", ""), "x");
    assert_eq!(twice("#ifndef G\n#define G\nx\n#endif", "#undef G"), "x x");
    assert_eq!(twice("#ifndef G\n#define G\nx\n#endif\ny", ""), "x y y y");
    assert_eq!(twice("y\n#ifndef G\n#define G\nx\n#endif", ""), "y x y y");
    assert_eq!(twice("#ifndef G\n#define G\nx\n#else\ny\n#endif", ""), "x y y");
}

#[test]
fn line_directives_rename_what_follows() {
    let outcome = run("a\n#line 40 \"gen.cl\"\n__LINE__ __FILE__\n# 7 \"b.cl\" 1\n\n  z");
    assert_eq!(outcome.text(), "a 40 \"gen.cl\" z");
    let sources = &outcome.sources;
    let z = sources.position(outcome.tokens.as_ref().unwrap()[3].span).unwrap();
    assert_eq!((sources.file_names()[z.file as usize].as_str(), z.line, z.column), ("b.cl", 8, 3));
    let rendered = sources.render_at(z.file, z.line, z.column, "late");
    assert_eq!(rendered, "error: late\n  --> b.cl:8:3\n  |\n8 |   z\n  |   ^\n");
    assert_eq!(sources.render_at(9, 9, 9, "nowhere"), "error: nowhere\n");
}

#[test]
fn an_error_shows_the_use_and_each_macro_on_the_way() {
    let expected = "\
error: unexpected character `@`
  --> src/k.cl:3:5
  |
3 | x = OUTER;
  |     ^^^^^
note: in the expansion of macro `OUTER`
  --> src/k.cl:2:15
  |
2 | #define OUTER INNER(1)
  |               ^^^^^
note: in the expansion of macro `INNER`
  --> src/k.cl:1:20
  |
1 | #define INNER(a) a @
  |                    ^
";
    assert_eq!(run("#define INNER(a) a @\n#define OUTER INNER(1)\nx = OUTER;").error(), expected);
}

#[test]
fn long_lines_and_long_chains_are_cut_short() {
    let error = run(&format!("{0}@{0}", "é ".repeat(10_000))).error();
    assert!(error.contains("k.cl:1:30001") && error.len() < 500, "{error}");
    assert!(run(&format!("#error {}", "x".repeat(100_000))).error().len() < 2000);
    let chain: String = (0..100).map(|n| format!("#define M{} M{n}\n", n + 1)).collect();
    fails(&format!("{chain}#define M0 @\nM100"), "through 93 more macros");
}

#[test]
fn refuses_runaway_programs_on_a_small_stack() {
    let check = || {
        let wide = |first: &str| {
            let level = |n| format!("#define M{}(x){}\n", n + 1, format!(" M{n}(x)").repeat(64));
            format!("{first}\n{}M9({})", (0..9).map(level).collect::<String>(), "; ".repeat(64))
        };
        fails(&wide("#define M0(x) x x x x x x x x"), "program size limit");
        let doubling = format!("{}x{}", "D(".repeat(60), ")".repeat(60));
        fails(&format!("#define D(a) a a a a a a a a\n{doubling}"), "macro expansion limit");
        let long = "x".repeat(1 << 20);
        let quoting = format!("#define S(a) #a\nS({})", "LONG ".repeat(1000));
        let quoting =
            format!("#define LONG {long}\n#define X(a) S(a)\n{}", quoting.replace("\nS(", "\nX("));
        fails(&quoting, "macro expansion limit");
        let nested = format!("#define F(a) a\n{}x{}", "F(".repeat(1100), ")".repeat(1100));
        fails(&nested, "macro nesting limit");
        let cycle = "#include \"k.cl\"";
        assert!(
            run_with(cycle, &[("src/k.cl", cycle)], &[]).error().contains("include depth limit")
        );
        let many = "#include \"a.h\"\n".repeat(limits::MAX_INCLUDES + 1);
        assert!(run_with(&many, &[("src/a.h", "")], &[]).error().contains("include count limit"));
    };
    std::thread::Builder::new().stack_size(128 << 10).spawn(check).unwrap().join().unwrap();
    let huge = " ".repeat(crate::source::MAX_SOURCE_BYTES);
    assert!(Sources::new().add_file("k.cl", &huge).unwrap_err().message.contains("size limit"));
}

#[test]
fn random_token_soup_ends_in_tokens_or_a_placed_error() {
    #[rustfmt::skip]
    let pieces = [
        "\n#define F(a,...) ", "\n#define A ", "\n#define B(a) ", "\n#if ", "\n#else", "\n#endif\n",
        "\n#line 3 ", "\n#pragma unroll ", "\n#include ", "\n", "\n", "\r", "\\\n", "F", "F(", "A ",
        "B(", "a ", "__VA_ARGS__", "(", ")", ")", ",", "##", "#", "1", "\"é\"", "'", "/*", "*/",
        "?", ":", "<", ">", "defined ", "_Pragma(", "\\", "__LINE__ ", "__has_include(",
    ];
    let mut state = 1_u64;
    let mut below = |bound: usize| {
        state = state.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        (state >> 33) as usize % bound
    };
    for _ in 0..20_000 {
        let source: String = (0..below(24)).map(|_| pieces[below(pieces.len())]).collect();
        let outcome = run(&source);
        match &outcome.tokens {
            Ok(tokens) => assert_eq!(tokens.last().unwrap().kind, TokenKind::End),
            Err(_) => assert!(outcome.error().contains("-->"), "{source:?}"),
        }
    }
}
