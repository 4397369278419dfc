#include "mpi/placement.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "mpi/ranks.hpp"
#include "runtime/system.hpp"

namespace weft::mpi {

Seat find_seat(const Ranks& ranks) {
  // A launcher may bind a rank to a core, to a socket or to nothing, so count the ranks that can run on each core.
  const std::vector<bool> allowed = runtime::allowed_cores();
  std::vector<int> users(allowed.begin(), allowed.end());
  ranks.meet();
  MPI_Comm machine = MPI_COMM_NULL;
  int number = 0;
  check_mpi(MPI_Comm_split_type(ranks.comm(), MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &machine));
  check_mpi(MPI_Comm_rank(machine, &number));
  check_mpi(MPI_Allreduce(MPI_IN_PLACE, users.data(), static_cast<int>(users.size()), MPI_INT, MPI_SUM, machine));
  check_mpi(MPI_Comm_free(&machine));

  // It starts above 0 so that three thirds make one.
  double cores = 1e-6;
  for (std::size_t core = 0; core < users.size(); ++core) cores += allowed[core] ? 1.0 / users[core] : 0;
  return {static_cast<std::size_t>(number), std::max(static_cast<std::uint32_t>(cores), 1U)};
}

std::string choose_device(std::string_view wanted, FunctionRef<std::vector<DeviceInfo>()> found, const Seat& seat) {
  const std::string_view name = wanted.substr(0, wanted.find(','));
  const std::string_view options = wanted.substr(name.size());
  if (name == "host" && !options.contains(",threads=")) {
    return fmt::format("{},threads={}", wanted, seat.threads);
  }
  if (!wanted.empty() && name != "vulkan") return std::string(wanted);

  std::vector<DeviceInfo> usable = found();
  std::erase_if(usable, [&](const DeviceInfo& info) { return !info.problem.empty() || !info.id.starts_with(name); });
  // Opening it says what is wrong.
  if (usable.empty()) return std::string(wanted);
  const DeviceKind best = usable.front().kind;
  if (best == DeviceKind::host) return choose_device("host", found, seat);
  std::erase_if(usable, [&](const DeviceInfo& info) { return info.kind != best; });
  return usable[seat.number % usable.size()].id.append(options);
}

}  // namespace weft::mpi
