# What runs inside a traced program. It is apart so that libringtail gets no parser, and no libm.
ringtail_library(rules_runtime
  SOURCES filter.cpp filter_link.cpp filter_shortcuts.cpp filter_value.cpp marker_format.cpp
          pattern.cpp
  USES ringtail_schema)
ringtail_hot(ringtail_rules_runtime)
# Where indirect branches are not predicted, as under Spectre mitigations, one jump through a table
# costs the interpreter more than a whole step.
target_compile_options(ringtail_rules_runtime PRIVATE -fno-jump-tables)

if(NOT RINGTAIL_TOOLS)
  return()
endif()

ringtail_library(rules
  SOURCES filter_compiler.cpp filter_evaluator.cpp filter_lexer.cpp filter_parser.cpp
          filter_types.cpp nearest.cpp rule.cpp
  USES ringtail_rules_runtime)
