#include "protocol/rules/filter_compiler.hpp"

#include <algorithm>
#include <unordered_map>

#include "protocol/rules/filter_code.hpp"
#include "protocol/rules/filter_evaluator.hpp"
#include "protocol/rules/filter_types.hpp"
#include "protocol/rules/nearest.hpp"
#include "protocol/wire/encoding.hpp"

namespace ringtail {
namespace {

static_assert(kFilterStackSize >= kMaxFilterNesting);

/// How a name is read.
struct Binding {
  FilterInstruction load;
  FilterType type = FilterType::unknown;
};

Failure cannot_pass(std::string reason) {
  return fail(ErrorCode::invalid_filter, std::move(reason));
}

std::string length_name_of(const FieldSchema& sequence) { return "_" + sequence.name + "_length"; }

/// A perf counter goes by the name of its field in a trace, such as `perf_thread_page_faults`.
Result<Context> context_called(const std::string& name) {
  if (auto context = parse_context(name)) {
    return context;
  }
  std::vector<std::string> spellings;
  for (const std::string& known : context_names()) {
    spellings.push_back(context_field({.name = known}).name);
    if (spellings.back() == name) {
      return parse_context(known);
    }
  }
  return cannot_pass("the filter reads an unknown context, " + quote(name) +
                     nearest_hint(name, spellings));
}

Result<Binding> bind_to_field(const FilterExpression& name, const FieldSchema& field,
                              std::uint32_t index) {
  const auto number =
      field.type == ValueType::floating ? FilterType::floating : FilterType::integer;
  const auto refuse = [&](const std::string& reason) {
    return cannot_pass("the filter reads " + quote_name(name) + ", but the field is " +
                       describe_type(field) + reason);
  };
  if (name.index) {
    if (!has_elements(field)) {
      return refuse(" and takes no index");
    }
    if (field.shape == Shape::array && *name.index >= field.length) {
      return refuse(" and has no such element");
    }
    return Binding{{FilterOpcode::element, {}, index, *name.index}, number};
  }
  if (has_elements(field) && !reads_as_text(field)) {
    return refuse(" and needs an index");
  }
  return Binding{{FilterOpcode::field, {}, index},
                 reads_as_text(field) ? FilterType::text : number};
}

Result<Binding> bind_field(const FilterExpression& name, const EventSchema& event) {
  for (std::uint32_t i = 0; i < event.fields.size(); ++i) {
    if (event.fields[i].name == name.text) {
      return bind_to_field(name, event.fields[i], i);
    }
  }
  std::vector<std::string> known;
  for (std::uint32_t i = 0; i < event.fields.size(); ++i) {
    const FieldSchema& field = event.fields[i];
    known.push_back(field.name);
    if (field.shape == Shape::sequence && known.emplace_back(length_name_of(field)) == name.text) {
      RINGTAIL_LET(binding, bind_to_field(name, {.size = 4}, i));
      binding.load.opcode = FilterOpcode::length;
      return binding;
    }
  }
  if (parse_context(name.text)) {
    known.push_back("$ctx." + name.text);
    return cannot_pass("the event has no field " + quote(name.text) + "; did you mean " +
                       quote(known.back()) + "?");
  }
  return cannot_pass("the event has no field " + quote(name.text) + nearest_hint(name.text, known));
}

/// The comparison that gives the same answer with its operands swapped.
FilterOperator mirrored(FilterOperator op) {
  switch (op) {
    case FilterOperator::less:
      return FilterOperator::greater;
    case FilterOperator::less_equal:
      return FilterOperator::greater_equal;
    case FilterOperator::greater:
      return FilterOperator::less;
    case FilterOperator::greater_equal:
      return FilterOperator::less_equal;
    default:
      return op;
  }
}

/// The value of `node` if that is the same for every event, else none.
FilterValue constant_value(const FilterExpression& node) {
  return evaluate(node, [](const FilterExpression&) { return FilterValue{}; });
}

bool yields_zero_or_one(const FilterExpression& node) {
  return node.kind == FilterExpression::Kind::operation &&
         (is_comparison(node.op) || is_logical(node.op) || node.op == FilterOperator::logical_not);
}

class FilterCompiler {
 public:
  /// Without an event, fields are left unchecked.
  Result<> bind(const FilterExpression& filter, const EventSchema* event) {
    for (const FilterExpression* name : names_in(filter)) {
      Result<Binding> binding;
      if (name->kind == FilterExpression::Kind::context) {
        binding = bind_context(*name);
      } else if (event != nullptr) {
        binding = bind_field(*name, *event);
      }
      RINGTAIL_TRY(binding);
      bindings_[name] = *binding;
    }
    const auto fault = find_type_fault(
        filter, [&](const FilterExpression& name) { return bindings_[&name].type; });
    if (fault) {
      return cannot_pass(fault->reason);
    }
    return {};
  }

  std::string compile(const FilterExpression& filter) {
    emit(filter);
    return wire::encode(code_);
  }

 private:
  Result<Binding> bind_context(const FilterExpression& name) {
    if (name.index) {
      return cannot_pass("the filter reads " + quote_name(name) + ", but a context takes no index");
    }
    if (const auto known = contexts_.find(name.text); known != contexts_.end()) {
      return known->second;
    }
    if (code_.contexts.size() == kMaxFilterContexts) {
      return cannot_pass("a filter reads at most " + std::to_string(kMaxFilterContexts) +
                         " contexts");
    }
    RINGTAIL_LET(context, context_called(name.text));
    if (context.kind == ContextKind::callstack_user) {
      return cannot_pass("a filter cannot read the call stack");
    }
    Binding binding{{FilterOpcode::context, {}, static_cast<std::uint32_t>(code_.contexts.size())}};
    if (context.kind != ContextKind::application) {
      binding.type = reads_as_text(context_field(context)) ? FilterType::text : FilterType::integer;
    }
    code_.contexts.push_back(context.name);
    return contexts_[name.text] = binding;
  }

  void emit(const FilterExpression& node) {
    if (const FilterValue constant = constant_value(node); !constant.is_none()) {
      emit_constant(constant);
    } else if (node.is_name()) {
      code_.instructions.push_back(bindings_[&node].load);
    } else if (is_logical(node.op)) {
      emit_logical(node);
    } else if ((is_comparison(node.op) || node.op == FilterOperator::bit_and) &&
               !constant_value(node.operands.front()).is_none()) {
      // The linker looks for its shortcuts with the constant on the right.
      emit(node.operands.back());
      emit(node.operands.front());
      emit_operator(mirrored(node.op));
    } else {
      for (const FilterExpression& operand : node.operands) {
        emit(operand);
      }
      emit_operator(node.op);
    }
  }

  void emit_operator(FilterOperator op) {
    code_.instructions.push_back({FilterOpcode::operate, op});
  }

  void emit_constant(FilterValue value) {
    if (value.is_number()) {
      const auto opcode = value.kind == FilterValue::Kind::natural ? FilterOpcode::unsigned_constant
                          : value.is_integer()                     ? FilterOpcode::signed_constant
                                               : FilterOpcode::floating_constant;
      code_.instructions.push_back({opcode, {}, 0, value.bits});
      return;
    }
    const auto opcode = value.kind == FilterValue::Kind::text ? FilterOpcode::text_constant
                                                              : FilterOpcode::pattern_constant;
    code_.instructions.push_back({opcode, {}, static_cast<std::uint32_t>(code_.texts.size())});
    code_.texts.emplace_back(value.text());
  }

  void emit_logical(const FilterExpression& run) {
    std::vector<std::size_t> branches;
    for (const FilterExpression& operand : run.operands) {
      emit(operand);
      if (&operand != &run.operands.back()) {
        branches.push_back(code_.instructions.size());
        code_.instructions.push_back({FilterOpcode::branch, run.op});
      } else if (!yields_zero_or_one(operand)) {
        emit_operator(FilterOperator::logical_not);
        emit_operator(FilterOperator::logical_not);
      }
    }
    for (const std::size_t branch : branches) {
      code_.instructions[branch].index = static_cast<std::uint32_t>(code_.instructions.size());
    }
  }

  FilterCode code_{.version = kFilterCodeVersion};
  std::unordered_map<const FilterExpression*, Binding> bindings_;
  std::unordered_map<std::string, Binding> contexts_;
};

}  // namespace

Result<std::string> compile_filter(const FilterExpression& filter, const EventSchema& event) {
  FilterCompiler compiler;
  RINGTAIL_TRY(compiler.bind(filter, &event));
  return compiler.compile(filter);
}

Result<> check_filter_contexts(const FilterExpression& filter) {
  return FilterCompiler().bind(filter, nullptr);
}

}  // namespace ringtail
