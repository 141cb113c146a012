#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include "commands/bench/bench_file.h"
#include "io/markup.h"

namespace vbake {
namespace {

struct DataPoint {
  size_t tick;  // an index into the chart's `ticks`
  double value;
  double spread;
};

struct Chart {
  std::string title;
  std::string axis;
  std::vector<std::string> ticks;
  std::map<std::string, std::vector<DataPoint>> lines;
};

constexpr double kChartLeft = 70;
constexpr double kChartWidth = 420;
constexpr double kChartHeight = 170;

// Plots a kernel's rate against the first parameter that was swept, with a line for each
// combination of the others.
Chart chart_scaling(const Bench& bench, std::string_view kernel) {
  std::vector<Measurement> measurements;
  std::ranges::copy_if(bench.measurements, std::back_inserter(measurements),
                       [&](const Measurement& m) { return m.what.kernel == kernel; });
  if (measurements.empty()) return {};
  using Axis = std::pair<const char*, uint32_t BenchCase::*>;
  const std::array<Axis, 4> axes{{{"threads", &BenchCase::threads},
                                  {"shards", &BenchCase::shards},
                                  {"triangles", &BenchCase::triangles},
                                  {"samples", &BenchCase::samples}}};
  const auto values_of = [&](const Axis& axis) {
    std::set<uint32_t> values;
    for (const Measurement& m : measurements) values.insert(m.what.*axis.second);
    return values;
  };
  const Axis axis =
      std::ranges::max(axes, {}, [&](const Axis& each) { return values_of(each).size() > 1; });
  const std::set<uint32_t> values = values_of(axis);
  Chart chart{fmt::format("{}: {} a second", kernel, measurements[0].unit()), axis.first, {}, {}};
  for (const uint32_t value : values) chart.ticks.push_back(std::to_string(value));
  for (Measurement& m : measurements) {
    const auto tick =
        static_cast<size_t>(std::distance(values.begin(), values.find(m.what.*axis.second)));
    m.what.*axis.second = 0;
    chart.lines[describe_case(m.what)].push_back(
        {tick, m.rate(), m.rate() * m.spread() / m.median()});
  }
  return chart;
}

Chart chart_trend(const std::vector<Bench>& benches, std::string_view kernel) {
  Chart chart{fmt::format("{}: trend of the seconds", kernel), "run", {}, {}};
  for (const Bench& bench : benches) {
    for (const Measurement& m : bench.measurements) {
      if (m.what.kernel == kernel)
        chart.lines[describe_case(m.what)].push_back({chart.ticks.size(), m.median(), m.spread()});
    }
    chart.ticks.push_back(bench.created.substr(0, 10));
  }
  return chart;
}

std::string svg_text(double x, double y, const char* style, const std::string& text) {
  return fmt::format("<text x=\"{:.1f}\" y=\"{:.1f}\" {}>{}</text>\n", x, y, style,
                     escape_markup(text));
}

std::string svg_line(double x0, double y0, double x1, double y1, const char* color) {
  return fmt::format(
      "<path d=\"M{:.1f} {:.1f}L{:.1f} {:.1f}\" stroke=\"{}\" stroke-width=\"1.5\"/>\n", x0, y0, x1,
      y1, color);
}

std::string with_si_prefix(double value) {
  if (value >= 1e9) return fmt::format("{:g}G", value / 1e9);
  return value >= 1e6 ? fmt::format("{:g}M", value / 1e6) : fmt::format("{:g}", value);
}

// Draws a chart at `top`, and moves `top` down past the chart.
std::string draw_chart(const Chart& chart, double& top) {
  constexpr std::array kColors{"#0072b2", "#d55e00", "#009e73", "#cc79a7",
                               "#e69f00", "#56b4e9", "#000"};
  double highest = 1e-9;
  for (const auto& [name, points] : chart.lines) {
    for (const DataPoint& point : points) highest = std::max(highest, point.value + point.spread);
  }
  const double decade = std::pow(10, std::floor(std::log10(highest)));
  const double step = decade * (highest > 5 * decade ? 2 : highest > 2 * decade ? 1 : 0.5);
  const int steps = static_cast<int>(std::clamp(std::ceil(highest / step), 1.0, 10.0));
  const double base = top + 40 + kChartHeight;
  const auto y_of = [&](double value) {
    return base - std::max(value, 0.0) / (steps * step) * kChartHeight;
  };
  const auto x_of = [&](size_t tick) {
    return kChartLeft + (static_cast<double>(tick) + 0.5) /
                            static_cast<double>(chart.ticks.size()) * kChartWidth;
  };

  std::string svg = svg_text(kChartLeft, top + 24, R"(font-weight="bold")", chart.title);
  for (int i = 0; i <= steps; ++i) {
    svg += svg_line(kChartLeft, y_of(i * step), kChartLeft + kChartWidth, y_of(i * step), "#ddd");
    svg += svg_text(kChartLeft - 6, y_of(i * step) + 4, R"(text-anchor="end")",
                    with_si_prefix(i * step));
  }
  for (size_t tick = 0; tick < chart.ticks.size(); tick += (chart.ticks.size() + 5) / 6)
    svg += svg_text(x_of(tick), base + 16, R"(text-anchor="middle")", chart.ticks[tick]);
  svg += svg_text(kChartLeft + kChartWidth / 2, base + 32, R"(text-anchor="middle")", chart.axis);
  double legend = top + 30;
  size_t drawn = 0;
  for (const auto& [name, points] : chart.lines) {
    const char* color = kColors.at(drawn++ % kColors.size());
    svg += svg_text(kChartLeft + kChartWidth + 16, legend += 16,
                    fmt::format("fill=\"{}\"", color).c_str(), name);
    for (size_t i = 0; i < points.size(); ++i) {
      const auto [tick, value, spread] = points[i];
      svg += fmt::format("<circle cx=\"{:.1f}\" cy=\"{:.1f}\" r=\"3\" fill=\"{}\"/>\n", x_of(tick),
                         y_of(value), color);
      svg += svg_line(x_of(tick), y_of(value - spread), x_of(tick), y_of(value + spread), color);
      if (i > 0)
        svg += svg_line(x_of(points[i - 1].tick), y_of(points[i - 1].value), x_of(tick),
                        y_of(value), color);
    }
  }
  top = std::max(base + 40, legend + 10);
  return svg;
}

}  // namespace

std::string plot_benches(const std::vector<Bench>& benches) {
  std::string body;
  double top = 0;
  for (const std::string_view kernel : kBenchKernels) {
    for (const Chart& chart : {chart_scaling(benches.back(), kernel),
                               benches.size() > 1 ? chart_trend(benches, kernel) : Chart()}) {
      if (!chart.lines.empty()) body += draw_chart(chart, top);
    }
  }
  return fmt::format(
      "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"900\" height=\"{:.0f}\" "
      "font-family=\"sans-serif\" font-size=\"12\">\n"
      "<rect width=\"100%\" height=\"100%\" fill=\"#fff\"/>\n{}</svg>\n",
      top, body);
}

}  // namespace vbake
