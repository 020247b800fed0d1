#pragma once

#include "fleet/job.hpp"

// A Kubernetes manifest as a job: a Pod, or anything that holds a pod's template.
namespace envresolve::fleet {

bool is_kubernetes_manifest(std::string_view text);

/// From YAML of any number of documents, or JSON. Throws if it has no pod.
Job job_of_manifest(std::string_view text);

/// The kinds that the pods could land on. A label that is not known rules none out. Throws if there are none.
std::vector<NodeKind> kinds_for_pods(const std::vector<Pod>& pods, const std::vector<NodeKind>& kinds);

/// The labels that the pods pick their nodes by, and that some of the kinds tell nothing of.
Strings labels_not_known(const std::vector<Pod>& pods, const std::vector<NodeKind>& kinds);

/// The GPUs that the pods' own terms name, for where no fleet is known; empty unless every pod names some.
Strings gpus_named_by(const std::vector<Pod>& pods);

}  // namespace envresolve::fleet
