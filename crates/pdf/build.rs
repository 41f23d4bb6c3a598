//! Sets `has_corpus` if the public test data lies beside the project, so that its test is visibly ignored otherwise.

const CORPUS: &str = "../../../shared/corpora/pdf";

fn main() {
    println!("cargo::rustc-check-cfg=cfg(has_corpus)");
    if std::path::Path::new(CORPUS).is_dir() {
        println!("cargo::rustc-cfg=has_corpus");
        println!("cargo::rerun-if-changed={CORPUS}");
    } else {
        // Cargo would build again every time if it watched a path that is missing.
        println!("cargo::rerun-if-changed=build.rs");
    }
}
