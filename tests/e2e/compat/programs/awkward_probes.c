#define LTTNG_UST_TRACEPOINT_CREATE_PROBES
#include "awkward_provider.h"
