//! Which nodes of a graph can be reached from some of them.

/// By node. Each edge leads from its first node to its second.
pub(super) fn reached(nodes: usize, edges: &[(usize, usize)], starts: Vec<usize>) -> Vec<bool> {
    // Linking each node's edges is quicker than sorting them.
    let mut latest = vec![None; nodes];
    let earlier: Vec<_> =
        edges.iter().zip(0u32..).map(|(&(from, _), index)| latest[from].replace(index)).collect();
    let (mut reached, mut pending) = (vec![false; nodes], starts);
    while let Some(node) = pending.pop() {
        if !std::mem::replace(&mut reached[node], true) {
            let own = std::iter::successors(latest[node], |&index| earlier[index as usize]);
            pending.extend(own.map(|index| edges[index as usize].1));
        }
    }
    reached
}
