//! For tests: checks a shader with naga and writes it in every back end's language.

use naga::back::{glsl, hlsl, msl, spv};
use naga::valid::{Capabilities, ValidationFlags, Validator};

/// Where `ACCRUE_SHADER_FOLDER` is set, saves a shader there for scripts/check-tint.
fn save(text: &str) {
    if let Some(folder) = std::env::var_os("ACCRUE_SHADER_FOLDER") {
        let name = format!("{:08x}-{}.wgsl", crc32fast::hash(text.as_bytes()), text.len());
        std::fs::write(std::path::Path::new(&folder).join(name), text).unwrap();
    }
}

/// Panics unless the compute shader `main` in `text` is valid and translates. It may use no
/// optional capability unless it is `native`, in which case it must still suit Vulkan. Returns the
/// bytes of workgroup memory that it declares.
pub fn translate_everywhere(text: &str, native: bool) -> u32 {
    let module = naga::front::wgsl::parse_str(text).unwrap_or_else(|error| panic!("{}", error.emit_to_string(text)));
    let atomics =
        Capabilities::SHADER_FLOAT32_ATOMIC | Capabilities::SHADER_INT64 | Capabilities::SHADER_INT64_ATOMIC_ALL_OPS;
    let info = Validator::new(ValidationFlags::all(), if native { atomics } else { Capabilities::empty() })
        .validate(&module)
        .unwrap_or_else(|error| panic!("{}", error.emit_to_string(text)));

    spv::write_vec(&module, &info, &spv::Options::default(), None).unwrap();
    if !native {
        save(text);
        let options = msl::Options { lang_version: (2, 0), ..Default::default() };
        let (_, translation) = msl::write_string(&module, &info, &options, &Default::default()).unwrap();
        translation.entry_point_names.into_iter().for_each(|name| drop(name.unwrap()));

        let (options, entry) = (hlsl::Options::default(), hlsl::PipelineOptions::default());
        let mut written = String::new();
        hlsl::Writer::new(&mut written, &options, &entry).write(&module, &info, None).unwrap();
        // naga gives the helpers for arrays of a type and for arrays of its alias the same name.
        let mut typedefs = std::collections::HashSet::new();
        for typedef in written.lines().filter(|line| line.starts_with("typedef ")) {
            assert!(typedefs.insert(typedef), "FXC would refuse a second `{typedef}`");
        }

        let options = glsl::Options::default();
        let entry = glsl::PipelineOptions {
            shader_stage: naga::ShaderStage::Compute,
            entry_point: "main".into(),
            multiview: None,
        };
        glsl::Writer::new(String::new(), &module, &info, &options, &entry, Default::default())
            .unwrap()
            .write()
            .unwrap();
    }
    let in_workgroup =
        module.global_variables.iter().filter(|(_, global)| global.space == naga::AddressSpace::WorkGroup);
    // WebGPU rounds each variable up to 16 bytes.
    in_workgroup.map(|(_, global)| module.types[global.ty].inner.size(module.to_ctx()).next_multiple_of(16)).sum()
}
