use outsider::Pool;
use replait::thread;
use replait::time::Duration;

const PATIENCE: Duration = Duration::from_millis(100);

fn share(connections: u32, clients: usize) {
    let pool = Pool::new(connections);
    thread::scope(|scope| {
        for _ in 0..clients {
            scope.spawn(|| pool.get(PATIENCE).map(|connection| pool.put(connection)));
        }
    });
    assert_eq!(pool.idle(), connections as usize, "a connection was lost");
}

#[test]
fn no_connection_is_lost() {
    replait::check(|| {
        println!("a run starts");
        share(1, 3);
    });
}

#[test]
#[cfg(feature = "fixed")]
fn no_connection_is_ever_lost() {
    replait::prove(|| share(1, 2));
}

#[test]
fn enough_for_everyone() {
    replait::check(|| share(2, 2));
}

#[test]
fn works_on_real_threads_too() {
    share(2, 2);
}
