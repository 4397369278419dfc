#include "image/kernels/ribbon_io.hpp"

#include <algorithm>

namespace weft::image {
namespace {

/// Staged rows have so many words before the first, and after the last, which are read but never used.
constexpr std::uint32_t slack_words = 4;
constexpr std::uint32_t line_words = 32;

std::uint32_t words_in(std::uint32_t samples, Type type) {
  return samples * static_cast<std::uint32_t>(type.size()) / 4;
}

Layout fetched_layout(const Image& image, std::uint32_t columns, bool whole_words) {
  return whole_words ? Layout{Type::u32, words_in(columns, image.type())} : Layout::of(image, 1);
}

}  // namespace

std::uint32_t overlap(const Job& job, const RibbonTuning& tuning) {
  std::size_t narrowest = sizeof(float);
  for (const Image& output : job.outputs) narrowest = std::min(narrowest, output.type().size());
  return tuning.staged ? sector_bytes / static_cast<std::uint32_t>(narrowest) : 0;
}

bool reads_whole_words(const Job& job, std::uint32_t columns) {
  return std::ranges::all_of(job.pass.first_images(), [&](std::size_t i) {
    const Image& image = job.inputs[i];
    return columns > 1 && columns * image.type().size() % 4 == 0 && image.samples().byte_offset() % 4 == 0 &&
           image.pitch() % columns == 0 && image.shape().row_samples() % columns == 0;
  });
}

std::size_t shared_bytes(const Job& job, const RibbonTuning& tuning) {
  std::size_t words = tile_floats(job.pass, tuning.tile);
  for (const Image& output : job.outputs) {
    if (tuning.staged) words += words_in(tuning.tile.rows * tuning.tile.span(), output.type()) + (2 * slack_words);
  }
  return 4 * words;
}

Inlet::Inlet(const Job& job, const TileShape& tile, const TracedPass& traced, const Uint& first_column)
    : traced_(traced), rows_(tile.rows) {
  const bool whole_words = reads_whole_words(job, tile.columns);
  const Edges& edges = traced.edges(0);
  for (const std::size_t i : job.pass.first_images()) {
    const Layout layout = fetched_layout(job.inputs[i], tile.columns, whole_words);
    const Type samples = Type::array_of(job.inputs[i].type(), tile.columns);
    const Type fetched = whole_words ? Type::array_of(Type::u32, layout.unit) : samples;
    Source& source = sources_.emplace_back(Source{i, samples, fetched, Rows(layout, false)});
    for (std::uint32_t part = 0; part < fetched.parts(); ++part) {
      source.offsets.push_back(whole_words ? (edges.fold_column(first_column) / tile.columns * layout.unit) + part
                                           : edges.fold_column(first_column + part));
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

Outlet::Outlet(const Job& job, const RibbonTuning& tuning, const TracedPass& traced, const Ribbon& ribbon)
    : tile_(tuning.tile), traced_(traced), ribbon_(ribbon) {
  for (std::size_t i = 0; tuning.staged && i < job.outputs.size(); ++i) {
    staged_.push_back(Shared<std::uint32_t>::uninitialized((tile_.rows * row_words(i)) + (2 * slack_words)));
  }
}

std::uint32_t Outlet::row_words(std::size_t output) const {
  return words_in(tile_.span(), traced_.output(output).type());
}

void Outlet::put(Known& filtered, const Uint& first_row, const Uint& row, const Uint& column) const {
  const Spot spot{ribbon_.top + first_row + row, ribbon_.left + column};
  if (staged_.empty()) traced_.store(filtered, spot, ribbon_.right);
  for (std::size_t i = 0; i < staged_.size(); ++i) {
    const Type type = traced_.output(i).type();
    const Value run = trace::compose(Type::array_of(type, tile_.run), traced_.samples_of(i, filtered, spot));
    const std::vector<Value> words = trace::words_of(run);
    const Uint first = (row * row_words(i)) + (column / tile_.run * words_in(tile_.run, type));
    for (std::uint32_t word = 0; word < words.size(); ++word) {
      staged_[i].unchecked(first + (slack_words + word)) = Uint(words[word]);
    }
  }
}

void Outlet::flush(const Uint& first_row) const {
  for (std::size_t i = 0; i < staged_.size(); ++i) {
    for (std::uint32_t row = 0; row < tile_.rows; ++row) {
      if_(first_row + row < ribbon_.rows, [&] { flush_row(i, row, ribbon_.top + first_row + row); });
    }
  }
}

void Outlet::flush_row(std::size_t output, std::uint32_t row, const Uint& image_row) const {
  const Rows& image = traced_.output(output);
  const std::uint32_t in_word = 32 / image.type().bits();
  const Uint first = image.index(traced_.plane, image_row, ribbon_.left);
  const Uint early = first % in_word;  // The samples in the first word that are another ribbon's.
  const Uint bits = early * image.type().bits();
  const auto on_sector = [&](const Uint& sample) {
    return sample + ((0U - first - sample) % (sector_bytes / 4 * in_word));
  };
  const Uint end = min(on_sector(ribbon_.next - ribbon_.left), ribbon_.right - ribbon_.left);
  const Uint begin = select(ribbon_.left == 0, 0U, min(on_sector(0U), end));
  for (std::uint32_t start = 0; start < row_words(output); start += tile_.threads) {
    // The threads that would fall before the row take its end.
    const Uint place = start + Thread().thread_id();
    const Uint word =
        select(place < row_words(output), (place - (first / in_word % line_words)) % row_words(output), place);
    const auto staged = [&](std::uint32_t back) -> Uint {
      const Uint within = row_words(output) < tile_.threads ? min(word, row_words(output)) : word;
      return staged_[output].unchecked(within + (slack_words + (row * row_words(output)) - back));
    };
    // In two steps, since a shift by 32 would do nothing.
    const Uint shifted = in_word == 1 ? staged(0) : (staged(0) << bits) | (staged(1) >> 1 >> (31 - bits));
    const Value samples = trace::bitcast(untyped(shifted), Type::array_of(image.type(), in_word));
    image.store_run(((first / in_word) + word) * in_word, (word * in_word) - early - begin, end - begin,
                    trace::scalars_of(samples));
  }
}

}  // namespace weft::image
