#include "protocol/session/probe_spec.hpp"

#include <gmock/gmock.h>

#include "protocol/ctf/probe_spans.hpp"

namespace ringtail {
namespace {

TEST(ProbeSpec, PartsThePathFromTheName) {
  const auto parts = [](EventKind kind, const char* text) {
    const ProbeSpec spec = parse_probe_spec(kind, text).value();
    return spec.path + "|" + spec.name;
  };
  EXPECT_EQ(parts(EventKind::usdt, "db:query__*"), "|db:query__*");
  EXPECT_EQ(parts(EventKind::usdt, "*"), "|*");
  EXPECT_EQ(parts(EventKind::usdt, "/a: b/app:db:query (arg0)"), "/a: b/app|db:query");
  EXPECT_EQ(parts(EventKind::usdt, "./app:*"), "./app|*");
  EXPECT_EQ(parts(EventKind::call, "libc.so.6:malloc(size=arg0)"), "libc.so.6|malloc");
  EXPECT_EQ(parts(EventKind::call, "/a:b/app:db::Store::get"), "/a:b/app|db::Store::get");
  EXPECT_EQ(parts(EventKind::call, "app:Less::operator()"), "app|Less::operator()");
  EXPECT_EQ(parts(EventKind::call, "app:Less::operator()(arg1)"), "app|Less::operator()");
}

TEST(ProbeSpec, ReadsEachFormOfField) {
  using enum ProbeField::Form;
  EXPECT_FALSE(parse_probe_spec(EventKind::usdt, "a:b").value().fields);
  EXPECT_EQ(parse_probe_spec(EventKind::usdt, "a:b()").value().fields, std::vector<ProbeField>{});
  EXPECT_EQ(parse_probe_spec(EventKind::call,
                             "app:f(arg2, s = str(arg0), t=str(arg1, arg2), u=str(ret,9), "
                             "uint16(arg3), p=hex(arg11))")
                .value()
                .fields,
            (std::vector<ProbeField>{{"arg2", 2},
                                     {"s", 0, text, kMaxProbeText},
                                     {"t", 1, text, kMaxProbeText, 2},
                                     {"u", ProbeField::kReturned, text, 9},
                                     {"arg3", 3, unsigned_integer, 2},
                                     {"p", 11, hex}}));
}

TEST(ProbeSpec, NamesWhatIsWrong) {
  for (const auto& [text, message] :
       {std::pair{"a:b(x=agr1)", "did you mean 'arg1'?"},
        {"a:b(x=srt(arg0))", "did you mean 'str'?"},
        {"a:b(x=ret)", "'ret' is not one of"},
        {"a:b(x=arg0, x=arg1)", "two different fields are called 'x'"},
        {"a:b(x=arg0,)", "'' is not one of"},
        {"a:b(1x=arg0)", "cannot name a field"},
        {"a:b(x=str(arg0, 5000))", "1 to 4096 bytes"},
        {"a:b(x=hex(arg0, 1))", "too many operands"},
        {"a:b(x=str(arg0)", "is not [PATH:]PROVIDER:PROBE"},
        {"a:b(x=arg0", "is not [PATH:]PROVIDER:PROBE"},
        {"", "is not [PATH:]PROVIDER:PROBE"}}) {
    const Result<ProbeSpec> spec = parse_probe_spec(EventKind::usdt, text);
    EXPECT_THAT(spec ? "" : spec.error().message, testing::HasSubstr(message)) << text;
  }
  EXPECT_FALSE(parse_probe_spec(EventKind::call, "Store::get"));
}

TEST(ProbeEdge, IsKnownByItsLastWord) {
  const ProbeEdge start = ProbeEdge::of("db:query__plan__start").value_or(ProbeEdge{});
  EXPECT_TRUE(start.begins);
  EXPECT_EQ(start.stem, "db:query__plan");
  EXPECT_THAT(start.partners, testing::Contains("db:query__plan__done"));
  EXPECT_THAT(ProbeEdge::of("app:job_exit").value_or(ProbeEdge{}).partners,
              testing::Contains("app:job_enter"));
  EXPECT_FALSE(ProbeEdge::of("app:start"));
  EXPECT_FALSE(ProbeEdge::of("app:job__restart"));
}

}  // namespace
}  // namespace ringtail
