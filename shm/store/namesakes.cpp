#include "shm/store/namesakes.hpp"

#include <algorithm>

#include "protocol/os/system.hpp"

namespace ringtail::store {
namespace {

bool is_gone(const Namesakes::Holder& holder) {
  return !holder.is_connected && process_has_ended(holder.remark.pid);
}

/// Linux has no larger pids, whatever a program may claim.
std::size_t place_of_vpid(std::int32_t untrusted) {
  return static_cast<std::uint32_t>(untrusted) % (1U << 22);
}

}  // namespace

const Namesakes::Holder& Namesakes::admit(const Registration& process, std::uint64_t now) {
  if (const auto known = places_.find(process.remark.instance); known != places_.end()) {
    Holder& holder = spaces_[known->second.first].holders.at(known->second.second);
    holder.is_connected = true;
    return holder;
  }
  if (places_.size() >= sweep_at_) {
    sweep();
  }
  Holder holder{process};
  ProcessRemark& remark = holder.remark;
  remark.space = space_for(process);
  const std::vector<bool>& was_used = spaces_[remark.space].was_used;
  const std::size_t place = place_of_vpid(remark.vpid);
  const bool is_first = !has_forgotten_ && (place >= was_used.size() || !was_used[place]);
  remark.since = is_first ? 0 : now;
  holder.needs_remark = !is_first || remark.space != 0;
  return put(holder);
}

std::uint32_t Namesakes::space_for(const Registration& process) {
  const ProcessRemark& remark = process.remark;
  if (remark.vpid == remark.pid) {
    return 0;
  }
  const auto is_its_own = [&](const Space& space) {
    if (space.pid_namespace != process.pid_namespace) {
      return false;
    }
    // Unknown namespaces share a space until their vpids clash.
    const auto other = space.holders.find(remark.vpid);
    return other == space.holders.end() || process.pid_namespace != 0 || is_gone(other->second) ||
           (remark.pid > 0 && other->second.remark.pid == remark.pid);
  };
  const auto is_free = [](const Space& space) {
    return std::ranges::all_of(space.holders,
                               [](const auto& held) { return is_gone(held.second); });
  };
  auto found = std::find_if(spaces_.begin() + 1, spaces_.end(), is_its_own);
  if (found == spaces_.end()) {
    found = std::find_if(spaces_.begin() + 1, spaces_.end(), is_free);
  }
  const auto index = static_cast<std::uint32_t>(found - spaces_.begin());
  spaces_.resize(std::max<std::size_t>(spaces_.size(), index + 1));
  return index;
}

Namesakes::Holder& Namesakes::put(const Holder& holder) {
  const ProcessRemark& remark = holder.remark;
  Space& space = spaces_[remark.space];
  space.pid_namespace = holder.pid_namespace;
  const std::size_t place = place_of_vpid(remark.vpid);
  space.was_used.resize(std::max(space.was_used.size(), place + 1));
  space.was_used[place] = true;
  const auto [entry, is_new] = space.holders.try_emplace(remark.vpid);
  if (!is_new) {
    places_.erase(entry->second.remark.instance);
  }
  places_[remark.instance] = {remark.space, remark.vpid};
  return entry->second = holder;
}

void Namesakes::release(std::uint64_t instance) {
  if (const auto known = places_.find(instance); known != places_.end()) {
    spaces_[known->second.first].holders.at(known->second.second).is_connected = false;
  }
}

void Namesakes::restore(const Registration& process) {
  constexpr std::uint32_t kMostSpaces = 1 << 16;
  const ProcessRemark& remark = process.remark;
  if (holds(remark.instance) || remark.space >= kMostSpaces || process_has_ended(remark.pid)) {
    return;
  }
  spaces_.resize(std::max<std::size_t>(spaces_.size(), remark.space + 1));
  const auto& holders = spaces_[remark.space].holders;
  if (const auto other = holders.find(remark.vpid);
      other == holders.end() || other->second.remark.since <= remark.since) {
    put({process, true, false});
  }
}

void Namesakes::welcome_back(const Registration& process) {
  const ProcessRemark& remark = process.remark;
  if (remark.vpid == remark.pid && !spaces_[0].holders.contains(remark.vpid) &&
      !holds(remark.instance)) {
    put({process});
  }
}

void Namesakes::sweep() {
  constexpr std::size_t kFewest = 64;
  for (Space& space : spaces_) {
    std::erase_if(space.holders, [this](const auto& held) {
      return is_gone(held.second) && places_.erase(held.second.remark.instance) > 0;
    });
  }
  sweep_at_ = 2 * places_.size() + kFewest;
}

}  // namespace ringtail::store
