#include "bake/update/kept_refinement.h"

#include "bake/scene/disjoint_sets.h"

namespace vbake {
namespace {

// A source is refined again where a vertex has drifted this far.
constexpr float kDriftToRefine = 0.1F;
// The least share of the earlier density of new vertices that it must be able to get.
constexpr double kLeastShareOfDensity = 0.25;

// Facets are in the order of their sources, and cover each exactly.
Subdivision take_apart(const Refinement& refinement, std::span<const glm::uvec3> sources,
                       size_t own_vertices) {
  Subdivision taken{{}, {}, static_cast<uint32_t>(own_vertices)};
  if (refinement.vertices.empty()) return taken;
  std::vector<uint32_t> numbers;
  for (const NewVertex& vertex : refinement.vertices) {
    while (numbers.size() < vertex.index)
      numbers.push_back(static_cast<uint32_t>(numbers.size() - taken.points.size()));
    numbers.push_back(static_cast<uint32_t>(own_vertices + taken.points.size()));
    taken.points.push_back({vertex.source_triangle, vertex.weights});
  }
  while (numbers.size() < own_vertices + taken.points.size())
    numbers.push_back(static_cast<uint32_t>(numbers.size() - taken.points.size()));

  // A corner's weights for the vertices of a source. They sum to 1 only if it lies in that source.
  const auto weights_in = [&](glm::uvec3 source, uint32_t corner) {
    if (corner < own_vertices) return glm::dvec3(glm::equal(source, glm::uvec3(corner)));
    const Subdivision::Point& point = taken.points[corner - own_vertices];
    glm::dvec3 weights(0);
    for (int c = 0; c < 3; ++c)
      weights +=
          glm::dvec3(glm::equal(source, glm::uvec3(sources[point.source][c]))) * point.weights[c];
    return weights;
  };
  size_t next = 0;
  for (uint32_t s = 0; s < sources.size(); ++s) {
    double covered = 0;
    for (; next < refinement.triangles.size(); ++next) {
      const glm::uvec3 t = refinement.triangles[next];
      const glm::uvec3 facet(numbers[t.x], numbers[t.y], numbers[t.z]);
      // With no new corner, it is a whole source: this one or the next.
      if (std::max({facet.x, facet.y, facet.z}) < own_vertices) {
        if (!taken.facets.contains(s)) ++next;
        break;
      }
      const glm::dmat3 at(weights_in(sources[s], facet.x), weights_in(sources[s], facet.y),
                          weights_in(sources[s], facet.z));
      const glm::dvec3 sums = glm::dvec3(1) * at;
      covered += std::abs(glm::determinant(at));
      if (std::min({sums.x, sums.y, sums.z}) < 1 - 1e-12 || covered > 1 + 1e-9) break;
      taken.facets[s].push_back(facet);
    }
  }
  if (next != refinement.triangles.size())
    throw CannotUpdate("the earlier refinement does not fit its source");
  return taken;
}

// Sources that have a new vertex at one position must gain and lose it together, or a crack opens.
std::vector<uint32_t> find_runs(const Subdivision& old, const EarlierBake& earlier) {
  DisjointSets joined(earlier.source_triangles.size());
  std::map<std::array<float, 3>, uint32_t> by_position;
  for (const auto& [source, facets] : old.facets) {
    for (const glm::uvec3 facet : facets) {
      for (int c = 0; c < 3; ++c) {
        if (facet[c] < old.own_vertices) continue;
        const glm::vec3 p =
            earlier.asset.positions[earlier.asset.new_vertices[facet[c] - old.own_vertices].index] -
            earlier.asset.positions[0];
        joined.join(source, by_position.try_emplace({p.x, p.y, p.z}, source).first->second);
      }
    }
  }
  std::vector<uint32_t> runs(earlier.source_triangles.size());
  for (uint32_t s = 0; s < runs.size(); ++s) runs[s] = joined.root(s);
  return runs;
}

// For each old source, its number in `asset`, if its part has kept all of its triangles.
std::vector<uint32_t> follow_sources(const EarlierBake& earlier, const Scene& asset) {
  std::map<std::string, const Part*> parts;
  for (const Part& part : asset.parts) parts[part.path] = &part;
  std::vector<uint32_t> numbers(earlier.source_triangles.size(), VB_NONE);
  for (const Part& old : earlier.source_parts) {
    const auto found = parts.find(old.path);
    if (found == parts.end() || !found->second->is_refinable) continue;
    const Part& now = *found->second;
    if (keeps_triangles(earlier.source_triangles, old, asset.triangles, now))
      std::iota(numbers.begin() + old.triangles.first, numbers.begin() + old.triangles.end(),
                now.triangles.first);
  }
  return numbers;
}

void require_same_rules(const EarlierBake& earlier, const Scene& asset, const Settings& settings) {
  const auto list_factors = [](const Scene& scene, const Settings& own) {
    const Roles roles = assign_roles(scene, own);
    std::map<std::string, double> factors;
    for (size_t p = 0; p < scene.parts.size(); ++p) {
      const Role& role = roles.parts[p];
      factors[scene.parts[p].path] = role.refines && role.is_drawn ? role.refine_factor : 0;
    }
    return factors;
  };
  const std::map<std::string, double> before = list_factors(earlier.asset, earlier.settings);
  for (const auto& [path, factor] : list_factors(asset, settings)) {
    if (before.contains(path) && before.at(path) != factor)
      throw CannotUpdate("the rules for --refine have changed");
  }
}

double area_of_source(const Scene& asset, uint32_t source) {
  return glm::length(area_vector(asset, asset.triangles[source])) / 2;
}

}  // namespace

KeptRefinement::KeptRefinement(const EarlierBake& earlier, const Scene& asset,
                               const Settings& settings)
    : asset_(asset),
      runs_(asset.triangles.size(), VB_NONE),
      is_orphaned_(asset.triangles.size(), true) {
  require_same_rules(earlier, asset, settings);
  const Subdivision old =
      take_apart({earlier.asset.new_vertices, earlier.asset.triangles}, earlier.source_triangles,
                 earlier.source_parts.back().vertices.end());
  const std::vector<uint32_t> old_runs = find_runs(old, earlier);
  const std::vector<uint32_t> numbers = follow_sources(earlier, asset);
  std::vector<bool> is_broken(old_runs.size());
  for (uint32_t s = 0; s < numbers.size(); ++s) {
    if (numbers[s] == VB_NONE) is_broken[old_runs[s]] = true;
  }
  for (uint32_t s = 0; s < numbers.size(); ++s) {
    if (numbers[s] == VB_NONE) continue;
    runs_[numbers[s]] = old_runs[s];
    is_orphaned_[numbers[s]] = is_broken[old_runs[s]];
  }

  kept_.own_vertices = static_cast<uint32_t>(asset.positions.size());
  for (const Subdivision::Point& point : old.points)
    kept_.points.push_back({numbers[point.source], point.weights});
  double split_area = 0;
  for (const auto& [source, facets] : old.facets) {
    if (numbers[source] == VB_NONE) continue;
    split_area += area_of_source(asset, numbers[source]);
    const uint32_t shift = asset.triangles[numbers[source]].x - earlier.source_triangles[source].x;
    for (glm::uvec3 facet : facets) {
      for (int c = 0; c < 3; ++c)
        facet[c] += facet[c] < old.own_vertices ? shift : kept_.own_vertices - old.own_vertices;
      kept_.facets[numbers[source]].push_back(facet);
    }
  }
  if (split_area > 0) vertices_per_area_ = static_cast<double>(count_new_vertices()) / split_area;
}

Refinement KeptRefinement::refinement() const {
  if (kept_.facets.empty()) return {};
  Refinement refinement;
  std::vector<uint32_t> indices(kept_.points.size(), VB_NONE);
  const auto added = [&] { return static_cast<uint32_t>(refinement.vertices.size()); };
  for (const Part& part : asset_.parts) {
    const uint32_t shift = added();
    const auto renumber = [&](uint32_t corner) {
      if (corner < kept_.own_vertices) return corner + shift;
      uint32_t& index = indices[corner - kept_.own_vertices];
      if (index != VB_NONE) return index;
      const auto& [source, weights] = kept_.points[corner - kept_.own_vertices];
      index = part.vertices.end() + added();
      refinement.vertices.push_back({index, source, asset_.triangles[source] + shift, weights});
      return index;
    };
    for (uint32_t s = part.triangles.first; s < part.triangles.end(); ++s) {
      const auto split = kept_.facets.find(s);
      for (const glm::uvec3 facet : split == kept_.facets.end() ? std::span(&asset_.triangles[s], 1)
                                                                : std::span(split->second))
        refinement.triangles.push_back({renumber(facet.x), renumber(facet.y), renumber(facet.z)});
    }
  }
  return refinement;
}

size_t KeptRefinement::count_new_vertices() const { return refinement().vertices.size(); }

std::vector<SourceUse> KeptRefinement::release(const SettledScene& settled, uint32_t budget) {
  const auto has_changed = [&](glm::uvec3 corners) {
    return std::ranges::any_of(std::array{corners.x, corners.y, corners.z}, [&](uint32_t v) {
      return settled.staleness.lacks_value[v] || settled.staleness.drift[v] > kDriftToRefine;
    });
  };
  const Refinement now = refinement();
  std::span<const glm::uvec3> facets = now.vertices.empty() ? asset_.triangles : now.triangles;
  std::vector<SourceUse> uses(asset_.triangles.size(), SourceUse::kFollows);
  std::set<uint32_t> stale_runs;
  double changed_area = 0;
  for (uint32_t s = 0; s < uses.size(); ++s) {
    const auto split = kept_.facets.find(s);
    const size_t count = split == kept_.facets.end() ? 1 : split->second.size();
    if (is_orphaned_[s] || std::ranges::any_of(facets.first(count), has_changed)) {
      uses[s] = SourceUse::kRefined;
      stale_runs.insert(runs_[s]);
      if (count == 1) changed_area += area_of_source(asset_, s);
    }
    facets = facets.subspan(count);
  }
  if (stale_runs.empty()) return {};
  std::erase_if(kept_.facets, [&](const auto& split) {
    const bool is_stale = stale_runs.contains(runs_[split.first]);
    uses[split.first] = is_stale ? SourceUse::kRefined : SourceUse::kHeld;
    return is_stale;
  });
  const auto kept = static_cast<double>(count_new_vertices());
  if (kept > 0 && budget - kept < kLeastShareOfDensity * vertices_per_area_ * changed_area)
    throw CannotUpdate("the edit needs new vertices that --refine has spent elsewhere");
  return uses;
}

void KeptRefinement::add(const Refinement& more) {
  const Subdivision added = take_apart(more, asset_.triangles, kept_.own_vertices);
  const auto shift = static_cast<uint32_t>(kept_.points.size());
  kept_.points.insert(kept_.points.end(), added.points.begin(), added.points.end());
  for (const auto& [source, facets] : added.facets) {
    for (glm::uvec3 facet : facets) {
      for (int c = 0; c < 3; ++c) facet[c] += facet[c] < kept_.own_vertices ? 0 : shift;
      kept_.facets[source].push_back(facet);
    }
  }
}

}  // namespace vbake
