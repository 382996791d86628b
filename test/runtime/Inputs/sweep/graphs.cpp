// Graphs, their nodes and their executable forms.
#include "sweep.h"

namespace {

CUgraph new_graph() { return MADE(CUgraph, cudaGraphCreate, 0); }
CUgraphNode empty_in(CUgraph graph) { return MADE(CUgraphNode, cudaGraphAddEmptyNode, graph, nullptr, 0); }
CUgraphExec instantiated(CUgraph graph) { return MADE(CUgraphExec, cudaGraphInstantiate, graph, 0); }

/// Takes what the calls that add nodes make.
CUgraph scratch;
CUgraphNode root;
#define AFTER_ROOT out, scratch, &root, 1

void sweep_structure() {
  CUgraph graph = new_graph();
  CUgraphNode first = empty_in(graph), second = empty_in(graph);
  auto joined = [&] { return cudaGraphAddDependencies(graph, &first, &second, nullptr, 1), graph; };
  auto parted = [&] { return cudaGraphRemoveDependencies(graph, &first, &second, nullptr, 1), graph; };
  BOTH(GraphCreate, out, 0);
  BOTH(GraphClone, out, graph);
  BOTH(GraphDestroy, new_graph());
  BOTH(GraphAddDependencies, parted(), &first, &second, may(out), 1);
  OLDER("cuGraphAddDependencies", PFN_cuGraphAddDependencies_v10000, parted(), &first, &second, 1);
  BOTH(GraphRemoveDependencies, joined(), &first, &second, may(out), 1);
  BOTH(GraphGetNodes, joined(), may(out), to(size_t{2}));
  BOTH(GraphGetRootNodes, graph, may(out), to(size_t{2}));
  BOTH(GraphGetEdges, graph, out, out, may(out), to(size_t{1}));
  BOTH(GraphNodeGetDependencies, second, may(out), may(out), to(size_t{1}));
  BOTH(GraphNodeGetDependentNodes, first, may(out), may(out), to(size_t{1}));
  BOTH(GraphDebugDotPrint, graph, "graph.dot", 0);
  BOTH(GraphDestroyNode, empty_in(scratch));
  BOTH(GraphNodeGetType, first, out);
  BOTH(GraphNodeFindInClone, out, first, MADE(CUgraph, cudaGraphClone, graph));
  BOTH(GraphAddEmptyNode, AFTER_ROOT);

  CUgraphExec exec = instantiated(graph);
  CALL(cudaGraphInstantiate, out, graph, 0);
  BOTH(GraphInstantiateWithFlags, out, graph, 0);
  BOTH(GraphInstantiateWithParams, out, graph, to(cudaGraphInstantiateParams{}));
  using Instantiate = CUresult (*)(CUgraphExec*, CUgraph, CUgraphNode*, char*, size_t);
  OLDER("cuGraphInstantiate_v2", Instantiate, out, graph, may(out), may(out), 8);
  BOTH(GraphExecGetFlags, exec, out);
  BOTH(GraphExecUpdate, exec, graph, out);
  OLDER("cuGraphExecUpdate", PFN_cuGraphExecUpdate_v10020, exec, graph, may(out), may(out));
  BOTH(GraphUpload, exec, stream);
  BOTH(GraphLaunch, exec, stream);
  BOTH(GraphExecDestroy, instantiated(graph));
}

/// A graph of one node, and its executable form.
struct Single {
  template <class Add, class... Parameters>
  Single(Add add, Parameters... parameters) {
    CUgraph graph = new_graph();
    NEED(add(&node, graph, nullptr, 0, parameters...));
    exec = instantiated(graph);
  }
  CUgraphNode node;
  CUgraphExec exec;
};

#define NODE(api, Kind, single, params)                       \
  CALL(api##GraphAdd##Kind##Node, AFTER_ROOT, params);        \
  CALL(api##Graph##Kind##NodeGetParams, single.node, out);    \
  CALL(api##Graph##Kind##NodeSetParams, single.node, params); \
  CALL(api##GraphExec##Kind##NodeSetParams, single.exec, single.node, params)

void sweep_kernels() {
  cudaKernelNodeParams launch{const_cast<void*>(host_stub), {}, {}, 0, kernel_arguments};
  CUDA_KERNEL_NODE_PARAMS driver_launch{function, 1, 1, 1, 1, 1, 1, 0, kernel_arguments};
  Single one(cudaGraphAddKernelNode, &launch);
  NODE(cuda, Kernel, one, &launch);
  NODE(cu, Kernel, one, &driver_launch);
  OLDER("cuGraphAddKernelNode", decltype(cuGraphAddKernelNode), AFTER_ROOT, &driver_launch);
  OLDER("cuGraphKernelNodeGetParams", decltype(cuGraphKernelNodeGetParams), one.node, out);
  OLDER("cuGraphKernelNodeSetParams", decltype(cuGraphKernelNodeSetParams), one.node, &driver_launch);
  OLDER("cuGraphExecKernelNodeSetParams", decltype(cuGraphExecKernelNodeSetParams), one.exec, one.node, &driver_launch);
  BOTH(GraphKernelNodeGetAttribute, one.node, cudaKernelNodeAttributePriority, out);
  BOTH(GraphKernelNodeSetAttribute, one.node, cudaKernelNodeAttributePriority, out);
  BOTH(GraphKernelNodeCopyAttributes, one.node, Single(cudaGraphAddKernelNode, &launch).node);
  BOTH(GraphNodeSetEnabled, one.exec, one.node, 1);
  BOTH(GraphNodeGetEnabled, one.exec, one.node, out);
}

void sweep_transfer_nodes() {
  cudaMemcpy3DParms copy{{}, {}, {memory, 8, 8, 1}, {}, {}, {other_memory, 8, 8, 1}, {8, 1, 1}, cudaMemcpyDefault};
  cudaMemsetParams fill{memory, 0, 0, 4, 1, 1};
  Single copier(cudaGraphAddMemcpyNode, &copy), filler(cudaGraphAddMemsetNode, &fill);
  NODE(cuda, Memcpy, copier, &copy);
  NODE(cuda, Memset, filler, &fill);
#define COPY_NODE(Form, ...)                                                             \
  CALL(cudaGraphAddMemcpyNode##Form, AFTER_ROOT, __VA_ARGS__, cudaMemcpyDefault);        \
  CALL(cudaGraphMemcpyNodeSetParams##Form, copier.node, __VA_ARGS__, cudaMemcpyDefault); \
  CALL(cudaGraphExecMemcpyNodeSetParams##Form, copier.exec, copier.node, __VA_ARGS__, cudaMemcpyDefault)
  COPY_NODE(1D, memory, other_memory, 4);
  COPY_NODE(ToSymbol, host_variable, memory, 4, 0);
  COPY_NODE(FromSymbol, memory, host_variable, 4, 0);
#define NODE_IN_CONTEXT(Kind, single, params)                     \
  CALL(cuGraphAdd##Kind##Node, AFTER_ROOT, params, may(context)); \
  CALL(cuGraph##Kind##NodeGetParams, single.node, out);           \
  CALL(cuGraph##Kind##NodeSetParams, single.node, params);        \
  CALL(cuGraphExec##Kind##NodeSetParams, single.exec, single.node, params, may(context))
  NODE_IN_CONTEXT(Memcpy, copier, driver_copy());
  NODE_IN_CONTEXT(Memset, filler, &fill);
}

void sweep_other_nodes() {
  cudaGraphNodeParams any{cudaGraphNodeTypeHost};
  any.host = {do_nothing};
  Single host(cudaGraphAddHostNode, &any.host), parent(cudaGraphAddChildGraphNode, new_graph());
  NODE(cuda, Host, host, &any.host);
  NODE(cu, Host, host, &any.host);
  BOTH(GraphAddNode, out, scratch, &root, may(to(cudaGraphEdgeData{})), 1, &any);
  BOTH(GraphNodeSetParams, host.node, &any);
  BOTH(GraphExecNodeSetParams, host.exec, host.node, &any);
  BOTH(GraphAddChildGraphNode, AFTER_ROOT, new_graph());
  BOTH(GraphChildGraphNodeGetGraph, parent.node, out);
  BOTH(GraphExecChildGraphNodeSetParams, parent.exec, parent.node, new_graph());
  CALL(cudaGraphConditionalHandleCreate, out, scratch, 0, 0);
  CALL(cuGraphConditionalHandleCreate, out, scratch, may(context), 0, 0);

  CUDA_BATCH_MEM_OP_NODE_PARAMS values{context, 1, to(CUstreamBatchMemOpParams{CU_STREAM_MEM_OP_BARRIER})};
  Single batch(cuGraphAddBatchMemOpNode, &values), recorder(cudaGraphAddEventRecordNode, event),
      waiter(cudaGraphAddEventWaitNode, event);
  NODE(cu, BatchMemOp, batch, &values);
#define EVENT_NODE(Kind, single)                            \
  BOTH(GraphAddEvent##Kind##Node, AFTER_ROOT, event);       \
  BOTH(GraphEvent##Kind##NodeGetEvent, single.node, out);   \
  BOTH(GraphEvent##Kind##NodeSetEvent, single.node, event); \
  BOTH(GraphExecEvent##Kind##NodeSetEvent, single.exec, single.node, event)
  EVENT_NODE(Record, recorder);
  EVENT_NODE(Wait, waiter);
}

void sweep_resources() {
  cudaMemAllocNodeParams block{kPool, nullptr, 0, 64};
  auto allocator = [&] { return MADE(CUgraphNode, cudaGraphAddMemAllocNode, scratch, nullptr, 0, &block); };
  auto allocated = [&] { return root = allocator(), block.dptr; };
  BOTH(GraphAddMemAllocNode, AFTER_ROOT, &block);
  BOTH(GraphMemAllocNodeGetParams, allocator(), out);
  BOTH(GraphAddMemFreeNode, AFTER_ROOT, allocated());
  BOTH(GraphMemFreeNodeGetParams, MADE(CUgraphNode, cudaGraphAddMemFreeNode, scratch, &root, 1, allocated()), out);
  BOTH(DeviceGetGraphMemAttribute, 0, cudaGraphMemAttrUsedMemHigh, out);
  BOTH(DeviceSetGraphMemAttribute, 0, cudaGraphMemAttrUsedMemHigh, out);
  BOTH(DeviceGraphMemTrim, 0);

  CUuserObject object = MADE(CUuserObject, cudaUserObjectCreate, out, do_nothing, 1, cudaUserObjectNoDestructorSync);
  BOTH(UserObjectCreate, out, may(out), do_nothing, 1, cudaUserObjectNoDestructorSync);
  BOTH(UserObjectRetain, object, 2);
  BOTH(UserObjectRelease, object, 1);
  BOTH(GraphRetainUserObject, scratch, object, 2, 0);
  BOTH(GraphReleaseUserObject, scratch, object, 1);
}

}  // namespace

void sweep_graphs() {
  root = empty_in(scratch = new_graph());
  for (auto topic : {sweep_structure, sweep_kernels, sweep_transfer_nodes, sweep_other_nodes, sweep_resources}) topic();
}
