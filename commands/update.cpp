#include "commands/update.h"

#include "bake/settings/outputs.h"
#include "bake/update/excerpt.h"
#include "bake/update/kept_refinement.h"
#include "bake/update/merge.h"
#include "cluster/stopwatch.h"
#include "commands/refine_workload.h"
#include "io/json_text.h"

namespace vbake {
namespace {

constexpr const char* kComparePass = "compare";

UpdateRecord describe_earlier(const Result& earlier) {
  return with_error_context(earlier.path.string() + ": damaged", [&] {
    const auto provenance = nlohmann::json::parse(earlier.header.provenance);
    Digest values;
    for (const auto& [name, array] : earlier.data) values.add(array.values);
    return UpdateRecord{earlier.path.filename(), provenance.value("created", ""), values.hex(),
                        provenance.value("/update/updates"_json_pointer, 0U) + 1};
  });
}

class Updater {
 public:
  Updater(const BakeRequest& request, const RunOptions& options, const LoadedScenes& loaded,
          Execution& spent)
      : subject_(canonical_name(request.input)),
        settings_(request.settings),
        options_(options),
        loaded_(loaded),
        spent_(spent),
        earlier_(read_earlier_bake(request.update.value(), settings_, request.named_files)),
        record_(describe_earlier(earlier_.result)) {}

  // Nothing throws CannotUpdate after this.
  void plan(Changes& changes) {
    if (settings_.refine.amount > 0) {
      take_refinement(kept_.emplace(earlier_, loaded_.asset, settings_).refinement());
      if (!loaded_.are_samples_given) settings_.samples.reset();
      choose_samples(settings_, asset().positions.size());
    }
    planner_.emplace(earlier_, asset(), prepared().traced, settings_, options_.chosen_isa(),
                     changes, spent_.rays);
    if (kept_ && !planner_->new_shares().empty())
      uses_ = kept_->release(planner_->settled(), count_budget());
  }

  Bake bake() {
    if (!uses_.empty()) refine_again();
    const SettledScene& settled = planner_->settled();
    UpdateBasis basis = earlier_.result.basis.value();
    basis.setup.turned_vertices = settled.turned_vertices;
    std::vector<float> shares = planner_->new_shares();
    const std::vector<uint32_t> baked = list_excerpt_vertices(settled.scene.mesh, shares);
    shares.resize(asset().positions.size());

    Bake bake = run_passes(baked, shares, basis.setup);
    merge_with_earlier(earlier_.result, {settled.twins.vertices, shares, baked, asset().parts},
                       bake.data, bake.noise);
    bake.set_sun_apart();
    basis.drift = settled.staleness.drift;
    for (size_t v = 0; v < basis.drift.size(); ++v) basis.drift[v] *= 1 - shares[v];
    bake.basis = std::move(basis);
    record_.share = static_cast<double>(baked.size()) / static_cast<double>(shares.size());
    bake.update = record_;
    return bake;
  }

  // Gives the caller the refined scenes, and the samples that suit them.
  void hand_over(Settings& settings) {
    settings.samples = settings_.samples;
    if (!refined_) return;
    loaded_.asset = std::move(refined_->first);
    loaded_.prepared = std::move(refined_->second);
  }

 private:
  const Scene& asset() const { return refined_ ? refined_->first : loaded_.asset; }
  const PreparedScene& prepared() const { return refined_ ? refined_->second : loaded_.prepared; }
  uint32_t count_budget() const {
    return settings_.refine.for_asset_of(loaded_.asset.positions.size());
  }

  // The kernel space stays that of the first refinement, in which the scenes were compared.
  void take_refinement(const Refinement& refinement) {
    const auto space = refined_ ? std::optional(refined_->second.traced.space) : std::nullopt;
    Scene scene = loaded_.asset;
    apply_refinement(refinement, scene);
    PreparedScene prepared = prepare_bake(scene, settings_, space);
    refined_.emplace(std::move(scene), std::move(prepared));
  }

  void refine_again() {
    Settings settings = settings_;
    settings.refine = {static_cast<double>(count_budget() - kept_.value().count_new_vertices())};
    if (settings.refine.amount > 0) {
      RefineInput input = prepare_refinement(loaded_.asset, loaded_.prepared.traced, settings);
      input.uses = std::move(uses_);
      Refined refined = run_refine_job(subject_, input, settings,
                                       with_progress_within(options_, 0, kRefinesShareOfProgress));
      options_ = with_progress_within(options_, kRefinesShareOfProgress, 1);
      notes_ = refined.execution.describe_faults();
      refined.execution.add_earlier(spent_);
      spent_ = std::move(refined.execution);
      kept_->add(refined.refinement);
    }
    take_refinement(kept_->refinement());
    planner_.value().remesh(prepared().traced);
  }

  bool needs_cull() const {
    const std::optional<CullScene>& now = prepared().culled;
    if (!now) return false;
    const auto key_of = [](const CullScene& scene, const Settings& settings) {
      CacheKey key = digest_cull_scene(scene);
      key.add_settings(settings, KeyedFrom::kCull);
      return key.hex();
    };
    const std::vector<uint32_t>& twins = planner_.value().settled().twins.vertices;
    return !earlier_.has_same_views || std::ranges::count(twins, VB_NONE) > 0 ||
           key_of(*now, settings_) !=
               key_of(prepare_cull(earlier_.asset, earlier_.settings), earlier_.settings);
  }

  Bake run_passes(std::span<const uint32_t> baked, std::span<const float> shares,
                  const SetupChoices& whole) {
    Settings settings = settings_;
    PreparedScene excerpt;
    if (needs_cull()) excerpt.culled = prepared().culled;
    Bake bake;
    if (!baked.empty()) {
      excerpt.traced = make_excerpt(planner_.value().take_scene(), baked, shares, whole);
      bake = run_bake(subject_, excerpt, settings, options_, std::move(loaded_.early_devices));
    } else if (excerpt.culled) {
      settings.outputs = {kVisibility};
      excerpt.traced = prepared().traced;
      bake = run_bake(subject_, excerpt, settings, options_);
    } else {
      bake.devices.names = {"cpu"};
      bake.isa = options_.chosen_isa();
    }
    bake.notes.insert(bake.notes.begin(), notes_.begin(), notes_.end());
    return bake;
  }

  const Path subject_;
  Settings settings_;
  RunOptions options_;
  const LoadedScenes& loaded_;
  Execution& spent_;
  EarlierBake earlier_;
  UpdateRecord record_;
  std::optional<KeptRefinement> kept_;
  std::optional<std::pair<Scene, PreparedScene>> refined_;
  std::optional<UpdatePlanner> planner_;
  std::vector<SourceUse> uses_;
  std::vector<std::string> notes_;
};

}  // namespace

std::optional<Bake> try_update(BakeRequest& request, const RunOptions& options,
                               const LoadedScenes& loaded, UpdateReport& report, Execution& spent) {
  std::optional<Updater> updater;
  {
    const Stopwatch stopwatch;
    const Timed timed(SpanKind::kTask, kComparePass);
    if (options.progress) options.progress(kComparePass, 0);
    try {
      if (options.hands_over()) throw CannotUpdate("a detached or planned job cannot be an update");
      kernel::require_isa(options.chosen_isa());
      updater.emplace(request, options, loaded, spent).plan(report.changes);
    } catch (const CannotUpdate& reason) {
      report.why_whole = reason.what();
    }
    spent.times.push_back({kComparePass, stopwatch.seconds()});
  }
  if (!updater || !report.why_whole.empty()) return {};
  Bake bake = updater->bake();
  updater->hand_over(request.settings);
  report.share = bake.update.value().share;
  return bake;
}

}  // namespace vbake
