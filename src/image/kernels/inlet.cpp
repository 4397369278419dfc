#include "image/kernels/inlet.hpp"

#include <algorithm>

namespace weft::image {
namespace {

Layout fetched_layout(const Image& image, std::uint32_t columns, bool whole_words) {
  return whole_words ? Layout{Type::u32, columns * static_cast<std::uint32_t>(image.type().size()) / 4}
                     : Layout::of(image, 1);
}

}  // namespace

bool reads_whole_words(const Job& job, std::uint32_t columns) {
  return std::ranges::all_of(job.pass.first_images(), [&](std::size_t i) {
    const Image& image = job.inputs[i];
    return columns > 1 && columns * image.type().size() % 4 == 0 && image.samples().byte_offset() % 4 == 0 &&
           image.pitch() % columns == 0 && image.shape().row_samples() % columns == 0;
  });
}

Inlet::Inlet(const Job& job, const TileShape& tile, const TracedPass& traced, FunctionRef<Uint(std::uint32_t)> column)
    : traced_(traced), rows_(tile.rows) {
  const bool whole_words = reads_whole_words(job, tile.columns);
  const Edges& edges = traced.edges(0);
  for (const std::size_t i : job.pass.first_images()) {
    const Layout layout = fetched_layout(job.inputs[i], tile.columns, whole_words);
    const Type samples = Type::array_of(job.inputs[i].type(), tile.columns);
    const Type fetched = whole_words ? Type::array_of(Type::u32, layout.unit) : samples;
    Source& source = sources_.emplace_back(Source{i, samples, fetched, Rows(layout, false)});
    for (std::uint32_t part = 0; part < fetched.parts(); ++part) {
      source.offsets.push_back(whole_words ? (edges.fold_column(column(0)) / tile.columns * layout.unit) + part
                                           : edges.fold_column(column(part)));
    }
  }
}

void Inlet::add_arguments(const Job& job, const TileShape& tile, Arguments& arguments) {
  const bool whole_words = reads_whole_words(job, tile.columns);
  for (const std::size_t i : job.pass.first_images()) {
    arguments.add_rows(job.inputs[i], fetched_layout(job.inputs[i], tile.columns, whole_words));
  }
}

Inlet::Batch Inlet::make_batch() const {
  Batch batch;
  for (const Source& source : sources_) {
    for (std::uint32_t i = 0; i < rows_; ++i) batch.push_back(trace::variable(trace::zero(source.fetched)));
  }
  return batch;
}

void Inlet::fetch(const Batch& batch, const Uint& top) const {
  const Edges& edges = traced_.edges(0);
  std::vector<Var<std::uint32_t>> rows(rows_);
  for (std::uint32_t i = 0; i < rows_; ++i) rows[i] = top + i;
  if_((top >= edges.height) | (top + rows_ > edges.height), [&] {
    for (auto& row : rows) row = edges.fold_row(row);
  });
  for (std::size_t i = 0; i < batch.size(); ++i) {
    const Source& source = sources_[i / rows_];
    const Uint first = source.rows.index(traced_.plane, rows[i % rows_], source.offsets[0]);
    std::vector<Value> parts;
    for (std::uint32_t part = 0; part < source.offsets.size(); ++part) {
      const bool in_words = source.fetched != source.samples;
      parts.push_back(source.rows.load(in_words ? first + part : first + (source.offsets[part] - source.offsets[0])));
    }
    batch[i].store(trace::compose(source.fetched, parts));
  }
}

Floats Inlet::samples(const Batch& batch, std::uint32_t row, std::size_t image) const {
  const auto source = std::ranges::find(sources_, image, &Source::image);
  const Value held = batch[(static_cast<std::size_t>(source - sources_.begin()) * rows_) + row].load();
  Floats samples;
  for (const Value sample :
       trace::scalars_of(source->fetched == source->samples ? held : trace::bitcast(held, source->samples))) {
    samples.push_back(to_float(sample));
  }
  return samples;
}

}  // namespace weft::image
