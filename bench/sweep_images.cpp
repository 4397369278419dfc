// Times a GPU's image kernels in many shapes, to find the winners that src/image/kernels/tuning.cpp lists.
//   weft-sweep-images FILTER,TAPS,TYPE,CHANNELS,WIDTH...
// FILTER is gaussian, dense or edges, and TYPE is u8, u16 or f32: for example, dense,5,f32,1,8192.
#include <deque>
#include <map>
#include <random>
#include <set>
#include <sstream>

#include "image/kernels/kernels.hpp"
#include "sweep.hpp"

namespace weft::image {
namespace {

using bench::Candidate;

Image random_image(const Device& device, Type type, const Shape& shape) {
  const auto bytes = Buffer<std::uint8_t>::uninitialized(device, shape.samples());
  const Kernel scatter = [](ItemIndex index, Item<std::uint8_t> byte) {
    byte = cast<std::uint8_t>((index.item_id() * index.item_id() * 2654435761U) >> 24);
  };
  scatter(bytes);
  return {cast(bytes.untyped(), type), shape};
}

Chain filtered(const Image& source, const std::string& filter, std::size_t taps) {
  if (filter == "dense") {
    std::vector<double> weights(taps * taps);
    std::ranges::generate(weights, [random = std::minstd_rand()]() mutable { return std::sin(random()); });
    return correlate(source, {Size{taps, taps}, weights});
  }
  Chain smooth = gaussian_blur(source, static_cast<double>(taps - 1) / 8);
  if (filter == "gaussian") return smooth;
  if (filter != "edges") throw InvalidArgument("there is no filter " + filter);
  const auto [x, y] = gradient(smooth);
  return magnitude(x, y);
}

/// Replaces each shape with one for each value of a member.
template <class Shape>
void vary(std::vector<Shape>& shapes, std::uint32_t Shape::* member, std::initializer_list<std::uint32_t> values) {
  for (Shape shape : std::exchange(shapes, {})) {
    for (const std::uint32_t value : values) {
      shape.*member = value;
      shapes.push_back(shape);
    }
  }
}

/// Leaves out what has never come near winning, since each shape must be compiled.
bool is_promising(const TileShape& tile, const Job& job) {
  const std::uint32_t margin = ribbon_margin(job.pass).columns();
  if (2 * margin > tile.span() || tile.round_rows() > 16 || tile.round_rows() < 2) return false;
  if (!is_simple(job.pass)) return tile.run == 4 && tile.columns == 4;
  const std::size_t sample_bytes = job.inputs[0].type().size();
  const bool suits_radius =
      job.pass.reach(0).up > 16 ? tile.columns == 2 && tile.ahead == 1 : tile.columns * sample_bytes >= 4;
  const bool suits_margin = margin > 32 ? tile.run >= 8 || sample_bytes == 4 : tile.run * sample_bytes <= 16;
  return suits_radius && suits_margin && tile.run >= 4 && tile.run <= tile.rows * tile.columns && tile.rows >= 4 &&
         tile.threads >= 64 && tile.rows * tile.span() <= 4096;
}

void add_ribbons(std::vector<Candidate>& candidates, const Job& job) {
  const DeviceInfo device = job.outputs[0].device().info();
  const RibbonTuning usual = ribbon_tuning(device, job);
  candidates.push_back({"as tuned", [&job, usual] { filter_in_ribbons(job, usual); }});
  std::vector<TileShape> tiles(1);
  vary(tiles, &TileShape::threads, {32, 64, 128, 256});
  vary(tiles, &TileShape::columns, {2, 4});
  vary(tiles, &TileShape::run, {2, 4, 8, 16});
  vary(tiles, &TileShape::rows, {2, 4, 8});
  vary(tiles, &TileShape::ahead, {1, 2});
  for (const TileShape& tile : tiles) {
    for (const std::uint32_t rows : {12U, 24U, 40U, 56U, 120U, 176U, 272U}) {
      for (const std::uint32_t alignment : std::set{std::max(tile.run, 8U), is_simple(job.pass) ? 32U : 8U}) {
        const RibbonTuning tuning{tile, rows, alignment, usual.shifted};
        const std::uint32_t margin = ribbon_margin(job.pass).rows();
        if (!is_promising(tile, job) || rows <= margin || rows > 32 * margin) continue;
        if (tile.threads > device.limits.threads || 4 * tile_floats(job.pass, tuning) > device.limits.shared_bytes)
          continue;
        candidates.push_back({fmt::format("{{{{{}, {}, {}, {}, {}}}, {}, {}}}", tile.threads, tile.columns, tile.run,
                                          tile.rows, tile.ahead, rows, alignment),
                              [&job, tuning] { filter_in_ribbons(job, tuning); }});
      }
    }
  }
}

void add_tiles(std::vector<Candidate>& candidates, const Job& job) {
  std::vector<DenseTuning> shapes(1);
  vary(shapes, &DenseTuning::across, {8, 16, 32});
  vary(shapes, &DenseTuning::down, {4, 8, 16});
  vary(shapes, &DenseTuning::columns, {4, 8, 12});
  vary(shapes, &DenseTuning::rows, {2, 4, 8});
  vary(shapes, &DenseTuning::rows_at_once, {2, 4, 6, 8, 12});
  for (const DenseTuning& shape : shapes) {
    if (((shape.down * shape.rows) + 16) % shape.rows_at_once != 0) continue;
    const std::uint32_t threads = shape.across * shape.down;
    const std::uint32_t floats = ((shape.across * shape.columns) + 16) * ((shape.down * shape.rows) + 16);
    if (threads < 128 || threads > 256 || floats > 8000 || shape.columns * shape.rows < 16) continue;
    candidates.push_back(
        {fmt::format("tiles {{{}, {}, {}, {}, {}}}", shape.across, shape.down, shape.columns, shape.rows,
                     shape.rows_at_once),
         [&job, shape] { filter_in_tiles(*job.pass.nodes[0]->filter, job.inputs[0], job.outputs[0], shape); }});
  }
}

/// What a contest's candidates refer to.
struct Subject {
  Chain chain;
  std::vector<Pass> passes = plan_passes({&chain.node(), 1});
  Job job{passes[0]};
};

bench::Contest contest_for(const Device& device, const std::string& subject, std::deque<Subject>& kept) {
  std::string words = subject;
  std::ranges::replace(words, ',', ' ');
  std::string filter, type_name;
  std::size_t taps = 0;
  Shape shape;
  const std::map<std::string, Type> types{{"u8", Type::u8}, {"u16", Type::u16}, {"f32", Type::f32}};
  if (!(std::istringstream(words) >> filter >> taps >> type_name >> shape.channels >> shape.width) ||
      !types.contains(type_name)) {
    throw InvalidArgument(subject + " is not FILTER,TAPS,TYPE,CHANNELS,WIDTH");
  }
  shape.height = shape.width;
  const Image source = random_image(device, types.at(type_name), shape);
  auto& [chain, passes, job] = kept.emplace_back(filtered(source, filter, taps));
  job.inputs = {source};
  job.outputs = {Image::uninitialized(device, source.type(), shape)};
  std::vector<Candidate> candidates;
  if (passes.size() == 1 && job.pass.fused) add_ribbons(candidates, job);
  if (filter == "dense" && taps >= 7) add_tiles(candidates, job);
  if (candidates.empty()) throw InvalidArgument(subject + " has no shapes to choose from");
  return {subject, std::move(candidates)};
}

}  // namespace
}  // namespace weft::image

int main(int count, char** words) try {
  const weft::Device device = weft::Device::best();
  fmt::print("{}\n", device.info().name);
  std::deque<weft::image::Subject> subjects;
  std::vector<weft::bench::Contest> contests;
  for (int i = 1; i < count; ++i) contests.push_back(weft::image::contest_for(device, words[i], subjects));
  weft::bench::rank(device, std::move(contests));
} catch (const std::exception& error) {
  fmt::print(stderr, "{}\n", error.what());
  return 1;
}
