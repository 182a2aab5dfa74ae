//! Turns the headers into Rust, so that the two cannot disagree: their structs, their constants, and
//! for each prototype an exported function that converts its arguments and calls `calls::NAME`.

use std::fmt::Write;
use std::{env, fs};

fn main() {
    let (mut rust, mut statuses) = (String::new(), String::new());
    for header in ["include/hmd8.h", "include/hmd8_console.h"] {
        println!("cargo::rerun-if-changed={header}");
        let text = fs::read_to_string(header).expect("a header is missing");
        let (mut is_in_struct, mut is_in_statuses) = (false, false);
        for line in text.lines() {
            let (code, comment) = line.split_once("/*").unwrap_or((line, ""));
            let is_inside = code.starts_with("    ");
            let code = code.trim().trim_end_matches([',', ';']);
            if let Some(name) = code.strip_prefix("typedef struct ") {
                _ = writeln!(rust, "#[derive(Clone, Copy)] #[repr(C)] pub struct {name}");
                is_in_struct = true;
            } else if code.starts_with('}') {
                rust += if is_in_struct { "}\n" } else { "" };
                (is_in_struct, is_in_statuses) = (false, false);
            } else if is_in_struct {
                rust += &fields(code);
            } else if let Some((name, value)) = code.split_once(" = ").filter(|_| is_inside) {
                _ = writeln!(rust, "pub const {name}: i32 = {value};");
                is_in_statuses |= name == "HMD8_OK";
                if is_in_statuses {
                    _ = write!(statuses, "c{:?}, ", comment.trim_end_matches("*/").trim());
                }
            } else if code.ends_with(')') && !is_inside && is_prototype(code) {
                rust += &function(code);
            }
        }
    }
    _ = writeln!(
        rust,
        "pub static STATUS_TEXTS: &[&core::ffi::CStr] = &[{statuses}];"
    );
    let out = env::var("OUT_DIR").expect("Cargo sets it");
    fs::write(format!("{out}/headers.rs"), rust).expect("cannot write the bindings");
}

fn is_prototype(code: &str) -> bool {
    ["hmd8_status ", "void ", "const char *"]
        .iter()
        .any(|start| code.starts_with(start))
}

/// The name and the Rust type of a C declaration.
fn declared(declaration: &str) -> (String, String) {
    if let Some((name, _)) = declaration
        .strip_prefix("void (*")
        .and_then(|rest| rest.split_once(')'))
    {
        return (
            name.into(),
            "Option<unsafe extern \"C\" fn(*mut c_void)>".into(),
        );
    }
    let (kind, name) = declaration
        .rsplit_once(' ')
        .expect("a declaration has no name");
    let mut rust = match kind.trim_start_matches("const ") {
        "void" => "c_void".into(),
        "char" => "c_char".into(),
        kind => match kind
            .strip_suffix("_t")
            .and_then(|kind| kind.split_once("int"))
        {
            Some((sign, bits)) => format!("{}{bits}", if sign == "u" { 'u' } else { 'i' }),
            None => kind.to_owned(),
        },
    };
    if name.starts_with('*') {
        rust.insert_str(
            0,
            if kind.starts_with("const ") {
                "*const "
            } else {
                "*mut "
            },
        );
    }
    let mut parts = name.trim_start_matches('*').split('[');
    let name = parts.next().unwrap_or_default().to_owned();
    (
        name,
        parts
            .rev()
            .fold(rust, |item, length| format!("[{item}; {length}")),
    )
}

/// Takes `int32_t x, y`.
fn fields(code: &str) -> String {
    let (kind, names) = code.split_once(' ').expect("a field has no name");
    let field = |name| {
        let (name, rust) = declared(&format!("{kind} {name}"));
        format!("pub {name}: {rust},\n")
    };
    names.split(", ").map(field).collect()
}

fn function(prototype: &str) -> String {
    let (head, list) = prototype[..prototype.len() - 1]
        .split_once('(')
        .expect("it has brackets");
    let (name, result) = declared(head);
    let (mut parameters, mut arguments) = (String::new(), String::new());
    for (name, rust) in list
        .split(", ")
        .filter(|&text| text != "void")
        .map(declared)
    {
        _ = write!(parameters, "{name}: {rust}, ");
        _ = write!(arguments, "FromC::from_c({name})?, ");
    }
    let call = format!(
        "crate::calls::{}({arguments})",
        name.trim_start_matches("hmd8_")
    );
    let (result, body) = match &*result {
        "hmd8_status" => ("hmd8_status", format!("status_of(|| {call})")),
        "c_void" => ("()", format!("_ = status_of(|| {call});")),
        other => (
            other,
            format!("(|| Ok::<_, Status>({call}))().unwrap_or(c\"\".as_ptr())"),
        ),
    };
    format!(
        "#[unsafe(no_mangle)] unsafe extern \"C\" fn {name}({parameters}) -> {result} {{ unsafe {{ {body} }} }}\n"
    )
}
