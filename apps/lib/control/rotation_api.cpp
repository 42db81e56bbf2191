#include "apps/lib/control/arena.hpp"
#include "apps/lib/control/call.hpp"

using namespace ringtail;
using namespace ringtail::ctl;

int ringtail_ctl_rotate(const Handle* handle, const ringtail_ctl_chunk** chunk) {
  return api_call(handle, [&](Client& client) -> Result<int> {
    RINGTAIL_LET(rotated, client.ask(request::Rotate{handle->session}));
    keep_warnings(rotated.warnings);
    if (chunk != nullptr) {
      Arena arena;
      *chunk =
          arena.keep<ringtail_ctl_chunk>({.id = rotated.chunk, .path = arena.copy(rotated.path)});
      arena.release_with(*chunk);
    }
    return 0;
  });
}

int ringtail_ctl_enable_rotation(const Handle* handle, const ringtail_ctl_rotation* rotation) {
  return api_call(handle, [&](Client& client) -> Result<int> {
    RINGTAIL_LET(given, read_sized(rotation, "the rotation"));
    if (given.keep_count > UINT32_MAX) {
      return fail(ErrorCode::invalid_argument, "keep_count is above 4294967295");
    }
    return tell(client, request::EnableRotation{
                            handle->session,
                            {given.period_us, given.chunk_size,
                             static_cast<std::uint32_t>(given.keep_count), given.keep_size}});
  });
}

int ringtail_ctl_disable_rotation(const Handle* handle, unsigned parts) {
  return api_call(handle, [&](Client& client) -> Result<int> {
    if (parts >= 2 * RINGTAIL_CTL_RETENTION) {
      return fail(ErrorCode::invalid_argument, "an unknown part of the rotation is named");
    }
    return tell(client,
                request::DisableRotation{.session = handle->session,
                                         .period = (parts & RINGTAIL_CTL_BY_TIME) != 0,
                                         .size = (parts & RINGTAIL_CTL_BY_SIZE) != 0,
                                         .retention = (parts & RINGTAIL_CTL_RETENTION) != 0});
  });
}

int ringtail_ctl_get_rotation(const Handle* handle, ringtail_ctl_rotation* rotation) {
  return api_call(handle, [&](Client& client) -> Result<int> {
    RINGTAIL_TRY(check_size(rotation, "the rotation"));
    RINGTAIL_LET(status, client.ask(request::GetStatus{handle->session}));
    const RotationSchedule& schedule = status.config.rotation;
    write_sized<ringtail_ctl_rotation>({.period_us = schedule.period_us,
                                        .chunk_size = schedule.size,
                                        .keep_count = schedule.keep_count,
                                        .keep_size = schedule.keep_size},
                                       rotation);
    return 0;
  });
}
