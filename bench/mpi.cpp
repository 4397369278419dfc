// Times weft::mpi on as many ranks as it is launched with: mpirun -n RANKS weft-bench-mpi [LOG2_KEYS [NAME_PREFIX]].
// Every rank also runs the plain algorithm on the whole input, to check its result. A single rank times that too.
#include <fmt/format.h>

#include <algorithm>
#include <chrono>
#include <fstream>
#include <weft/mpi.hpp>
#include <weft/weft.hpp>

namespace weft::bench {
namespace {

using std::uint32_t;
using Keys = Buffer<uint32_t>;
using Work = FunctionRef<void()>;

/// MurmurHash3's last step.
Val<uint32_t> scrambled(const Val<uint32_t>& number) {
  const Val<uint32_t> a = (number ^ (number >> 16)) * 0x85eb'ca6bU;
  const Val<uint32_t> b = (a ^ (a >> 13)) * 0xc2b2'ae35U;
  return b ^ (b >> 16);
}

constexpr auto uniform = [](const Val<uint32_t>& i) { return scrambled(i); };
constexpr auto equal = [](const Val<uint32_t>& i) { return (i & 0U) + 7U; };
/// The r-th commonest of 2^24 keys has a frequency of about 1 / r.
constexpr auto zipf = [](const Val<uint32_t>& i) {
  return scrambled(cast<uint32_t>(exp2(cast<float>(scrambled(i)) * (24 * 0x1p-32F))));
};

bool same(const AnySlice& a, const AnySlice& b) {
  const auto words = [](const AnySlice& x) { return Slice<const uint32_t>(x.slice(0, x.size()).bitcast(Type::u32)); };
  return a.size() == b.size() && all_of(views::zip(words(a), words(b)), [](auto x, auto y) { return x == y; }).get();
}

/// A figure of /proc/self/status, in bytes.
double resident(std::string_view field) {
  std::ifstream status("/proc/self/status");
  std::string word;
  double kibibytes = 0;
  while (status >> word && word != field) continue;
  status >> kibibytes;
  return kibibytes * 1024;
}

class Bench {
 public:
  Bench(std::size_t total, std::string prefix) : own_(world_.share(total)), prefix_(std::move(prefix)) {
    say(fmt::format("{} keys; {} ranks; the first on {} ({})", total, world_.size(), device_.info().id,
                    device_.info().name));
  }

  void run() const {
    world_.together([&] {
      sort_keys("sort_u32", uniform);
      sort_keys("sort_u32_equal", equal);
      sort_keys("sort_u32_zipf", zipf);
      const Keys all = keys(whole(), uniform);
      sort_pairs(all);
      reductions(all);
      selections(all);
      blur(all);
    });
  }

 private:
  mpi::Stretch whole() const { return {0, own_.total, own_.total}; }
  Keys room(std::size_t size) const { return Keys::uninitialized(device_, size); }
  static Slice<uint32_t> part(const Slice<uint32_t>& all, const mpi::Stretch& stretch) {
    return all.slice(stretch.offset, stretch.length);
  }

  void generate(const Keys& keys, std::uint64_t first, const auto& key_at) const {
    store(views::transform(views::iota(device_, keys.size(), static_cast<uint32_t>(first)), key_at), keys);
  }
  Keys keys(const mpi::Stretch& stretch, const auto& key_at) const {
    Keys made = room(stretch.length);
    generate(made, stretch.offset, key_at);
    return made;
  }

  void say(const std::string& line) const {
    if (world_.rank() == 0) fmt::print("{}\n", line);
    std::fflush(stdout);
  }

  double milliseconds(Work reset, Work work) const {
    world_.together(reset);
    const auto start = std::chrono::steady_clock::now();
    work();
    device_.wait();
    return std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start).count();
  }

  /// The two take turns, so that both meet the same noise. Gives false if the row is not wanted.
  bool row(std::string_view name, Work plain, Work spread, FunctionRef<bool()> agree, Work reset = [] {}) const {
    if (!name.starts_with(prefix_)) return false;
    milliseconds(reset, plain);
    const double first = milliseconds([&] { reset(), spread(), reset(); }, spread);
    if (!agree()) throw Error(fmt::format("{}: the result is not that of one device", name));

    // All ranks must take as many samples.
    const double slowest = *mpi::maximum(world_, Buffer(device_, std::array{static_cast<float>(first)}));
    const auto samples = static_cast<std::size_t>(std::clamp(400 / slowest, 7.0, 201.0));
    std::array<std::vector<double>, 2> times;
    for (std::size_t i = 0; i < samples; ++i) {
      times[0].push_back(milliseconds(reset, spread));
      times[1].push_back(world_.size() == 1 ? milliseconds(reset, plain) : 0);
    }
    for (std::vector<double>& each : times) std::ranges::sort(each);
    const double ours = times[0][samples / 2];
    const double theirs = times[1][samples / 2];
    say(fmt::format(
        "{:20}{:10.3f} ms{}", name, ours,
        theirs == 0 ? "" : fmt::format("; plain {:10.3f} ms; {:+.1f}%", theirs, 100 * (ours / theirs - 1))));
    return true;
  }

  void sort_keys(std::string_view name, const auto& key_at) const {
    {
      const Keys all = room(own_.total);
      const Keys own = world_.size() == 1 ? all : room(own_.length);
      const Keys wanted = keys(whole(), key_at);
      Slice<uint32_t> sorted;
      const auto agree = [&] { return sort(wanted), same(sorted, part(wanted, own_)); };
      const auto reset = [&] { sorted = {}, generate(own, own_.offset, key_at); };
      if (!row(
              name,
              [&] {
                if (world_.size() == 1) sort(all);
              },
              [&] { sorted = mpi::sort(world_, own); }, agree, reset))
        return;
    }
    weigh_sort(key_at);
  }

  /// What the fullest rank holds, over an even share. The memory includes the input and the result.
  void weigh_sort(const auto& key_at) const {
    device_.trim();
    const double before = resident("VmRSS:");
    std::ofstream("/proc/self/clear_refs") << "5";  // Resets the peak.
    const std::size_t held = mpi::sort(world_, keys(own_, key_at)).size();
    const double share = static_cast<double>(own_.total) / world_.size() * sizeof(uint32_t);
    const double memory = device_.info().kind < DeviceKind::host
                              ? static_cast<double>(device_.counters().reserved_bytes)
                              : resident("VmHWM:") - before;
    const auto most = [&](double bytes) {
      return *mpi::maximum(world_, Buffer(device_, std::array{static_cast<float>(bytes / share)}));
    };
    const float result = most(static_cast<double>(held * sizeof(uint32_t)));
    say(fmt::format("  shares: {:.3f} in the result, {:.2f} of memory at the peak", result, most(memory)));
  }

  void sort_pairs(const Keys& all) const {
    const std::array sorted{room(own_.total), room(own_.total)};
    const std::array own{room(own_.length), room(own_.length)};
    mpi::KeysAndValues<uint32_t, uint32_t> found;
    const auto reset = [&] {
      found = {};
      copy(part(all, own_), own[0]);
      store(views::iota(device_, own_.length, static_cast<uint32_t>(own_.offset)), own[1]);
    };
    const auto agree = [&] { return argsort(all, sorted[1]), same(found.values, part(sorted[1], own_)); };
    row(
        "sort_pairs_u32", [&] { sort_by_key(own[0], own[1]); },
        [&] { found = mpi::sort_by_key(world_, own[0], own[1]); }, agree, reset);
  }

  void reductions(const Keys& all) const {
    const Slice<uint32_t> own = part(all, own_);
    std::array<std::uint64_t, 2> found{};
    const auto agree = [&] { return found[0] == found[1]; };
    row("sum_u32", [&] { found[0] = sum(all).get(); }, [&] { found[1] = mpi::sum(world_, own); }, agree);
    row(
        "argmin_u32", [&] { found[0] = argmin(all).get()->index; }, [&] { found[1] = mpi::argmin(world_, own)->index; },
        agree);

    const Keys bins = room(256);
    std::vector<uint32_t> plain;
    std::vector<std::uint64_t> spread;
    row(
        "histogram_u32", [&] { histogram(all, bins, 0, 1LL << 32), plain = bins.to_vector(); },
        [&] { spread = mpi::histogram(world_, own, bins.size(), 0, 1LL << 32); },
        [&] { return std::ranges::equal(plain, spread); });
  }

  void selections(const Keys& all) const {
    const Slice<uint32_t> own = part(all, own_);
    const Keys plain = room(own_.total);
    const Keys spread = room(own_.length);
    row(
        "scan_u32", [&] { inclusive_scan(all, plain).get(); }, [&] { mpi::inclusive_scan(world_, own, spread); },
        [&] { return same(spread, part(plain, own_)); });

    const auto is_odd = [](auto key) { return (key & 1) != 0; };
    mpi::Part<Slice<uint32_t>> kept;
    row(
        "compact_u32", [&] { compact(all, plain, is_odd).size(); },
        [&] { kept = mpi::compact(world_, own, spread, is_odd); },
        [&] { return same(kept.elements, part(plain, kept)); });

    const Keys runs = keys(whole(), [](auto i) { return (i + 3) / 8; });
    const Keys run_keys = room(own_.total);
    mpi::KeyedPart<uint32_t, uint32_t> totals;
    row(
        "reduce_by_key_u32", [&] { reduce_by_key(runs, all, run_keys, plain).keys.size(); },
        [&] { totals = mpi::reduce_by_key(world_, part(runs, own_), own, run_keys, spread); },
        [&] { return same(totals.values, part(plain, totals)); });

    const std::array best{room(1000), room(1000)};
    row(
        "top_k_u32", [&] { top_k(all, best[0]); }, [&] { mpi::top_k(world_, own, best[1]); },
        [&] { return same(best[0], best[1]); });
  }

  void blur(const Keys& all) const {
    const std::size_t width = std::size_t{1} << (std::bit_width(own_.total) / 2);
    const image::Image picture(cast<float>(all), {width, own_.total / width});
    const mpi::Stretch rows = world_.share(picture.height());
    const auto slab_of = [&](const image::Image& from) { return from.region({0, rows.offset}, {width, rows.length}); };
    const auto filters = [](const image::Chain& input) { return image::gaussian_blur(input, 2); };
    std::array<image::Image, 2> found;
    row(
        "gaussian17_f32", [&] { found[0] = {}, found[0] = filters(picture).eval(); },
        [&] { found[1] = {}, found[1] = mpi::filter_picture(world_, slab_of(picture), filters); },
        [&] { return same(found[1].samples(), slab_of(found[0]).samples()); });
  }

  mpi::Communicator world_{MPI_COMM_WORLD};
  Device device_ = world_.device();
  mpi::Stretch own_;
  std::string prefix_;
};

}  // namespace
}  // namespace weft::bench

int main(int argc, char** argv) {
  int threads = 0;
  MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &threads);
  int status = 0;
  try {
    const int bits = argc > 1 ? std::atoi(argv[1]) : 26;
    if (bits < 12 || bits > 31 || argc > 3)
      throw weft::InvalidArgument("usage: weft-bench-mpi [12 to 31 [NAME_PREFIX]]");
    weft::bench::Bench(std::size_t{1} << bits, argc > 2 ? argv[2] : "").run();
  } catch (const weft::Error& error) {
    fmt::print(stderr, "{}\n", error.what());
    status = 1;
  }
  MPI_Finalize();
  return status;
}
