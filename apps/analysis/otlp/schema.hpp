#pragma once

// The field numbers of OpenTelemetry's protocol, by message.

namespace ringtail::analysis::otlp {

namespace request {
inline constexpr unsigned kResourceSpans = 1;
}
namespace resource_spans {
inline constexpr unsigned kResource = 1, kScopeSpans = 2;
}
namespace resource {
inline constexpr unsigned kAttribute = 1;
}
namespace scope_spans {
inline constexpr unsigned kScope = 1, kSpan = 2;
}
namespace scope {
inline constexpr unsigned kName = 1;
}
namespace span {
inline constexpr unsigned kTraceId = 1, kId = 2, kParentId = 4, kName = 5, kKind = 6, kStart = 7,
                          kEnd = 8, kAttribute = 9, kDroppedAttributes = 10, kEvent = 11,
                          kDroppedEvents = 12, kFlags = 16;
inline constexpr unsigned kInternalKind = 1;
}  // namespace span
namespace span_event {
inline constexpr unsigned kTime = 1, kName = 2, kAttribute = 3, kDroppedAttributes = 4;
}
namespace key_value {
inline constexpr unsigned kKey = 1, kValue = 2;
}
namespace any_value {
inline constexpr unsigned kString = 1, kInteger = 3, kReal = 4, kArray = 5, kList = 6;
/// In both an array and a list.
inline constexpr unsigned kItem = 1;
}  // namespace any_value

namespace response {
inline constexpr unsigned kPartialSuccess = 1;
}
namespace partial_success {
inline constexpr unsigned kRejectedSpans = 1, kMessage = 2;
}
/// The body of a failure, google.rpc.Status.
namespace status {
inline constexpr unsigned kMessage = 2;
}

}  // namespace ringtail::analysis::otlp
