//! The console examples of the README and the manual. Their Rust examples are doctests.

#[test]
fn examples_print_what_they_show() {
    trycmd::TestCases::new().case("README.md").case("docs/*.md");
}
