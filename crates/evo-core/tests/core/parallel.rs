use evo_core::parallel::{chunks, for_each, map};

#[test]
fn results_come_back_in_order() {
    for count in [0, 1, 2, 100] {
        let squares: Vec<usize> = (0..count).map(|item| item * item).collect();
        assert_eq!(map(0..count, |item| item * item), squares);
        let mut items: Vec<usize> = (0..count).collect();
        for_each(&mut items, |item| *item *= *item);
        assert_eq!(items, squares);
    }
}

#[cfg(feature = "threads")]
#[test]
fn several_jobs_go_to_the_pool_and_one_stays_with_its_caller() {
    let caller = std::thread::current().id();
    let stays = |jobs| map(0..jobs, |_| std::thread::current().id() == caller);
    assert_eq!((stays(1), stays(3)), (vec![true], vec![false; 3]));
}

#[test]
fn chunks_cover_their_range_once() {
    let cut = |range, size| chunks(range, size).map(|run| (run.start, run.end)).collect::<Vec<_>>();
    assert_eq!(cut(3..11, 3), [(3, 6), (6, 9), (9, 11)]);
    assert_eq!(cut(3..5, usize::MAX), [(3, 5)]);
    assert_eq!(cut(3..5, 0), [(3, 4), (4, 5)]);
    assert_eq!(cut(3..3, 2), []);
}
