// Accesses to the fields of one struct, or to a thread's run of neighbouring elements, each skip through memory, but
// together they cover it. A bundle of them becomes one wide access and shuffles.
#pragma once

#include <optional>
#include <vector>

#include "backend/host/plan.hpp"

namespace weft::host {

/// Reads, or writes, with the same memory, guard and size and at known distances, in program order.
using Bundle = std::vector<ir::Id>;

/// How many bytes the address of an access moves from one lane to the next, if its index is not varying.
std::int64_t lane_step(const ir::Module& module, const Plan& plan, const ir::Node& access);

/// How far past `from` one thread's access `to` is, if that is the same for all threads.
std::optional<std::int64_t> bytes_between(const ir::Module& module, const ir::Node& from, const ir::Node& to);

/// By node: the bundle to run there. Each read and write is in one, which runs at its first read or its last write.
std::vector<Bundle> find_bundles(const ir::Module& module, const Plan& plan);

}  // namespace weft::host
