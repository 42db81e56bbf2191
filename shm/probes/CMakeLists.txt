ringtail_library(probes
  SOURCES bpf_code.cpp call_path.cpp file_finder.cpp function_body.cpp matches.cpp probe_fields.cpp
          probe_plan.cpp
          probed_file.cpp processor.cpp signature.cpp site_programs.cpp site_table.cpp
  USES ringtail_session ringtail_symbols ringtail_unwind fmt::fmt Zydis::Zydis)
