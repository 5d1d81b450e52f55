//! The conversions and other traits that std's `Arc` has.

use super::Arc;
use std::alloc::{AllocError, Allocator, Layout};
use std::borrow::{Borrow, Cow};
use std::cmp::Ordering;
use std::error::Error;
use std::ffi::{CStr, CString, OsStr, OsString};
use std::fs::File;
use std::hash::{Hash, Hasher};
use std::ops::Deref;
use std::path::{Path, PathBuf};
use std::pin::Pin;
use std::ptr::NonNull;
use std::{fmt, io, sync};

/// What `Arc::make_mut` can copy. std's own trait for this is unstable.
pub trait MakeMut {
    fn copy(&self) -> sync::Arc<Self>;
    /// Moves a value that only weak references share to an allocation of its own.
    fn move_away(real: &mut sync::Arc<Self>);
}

macro_rules! make_mut {
    ($([$($generics:tt)*] $type:ty = |$value:ident| $copy:expr;)*) => {$(
        impl<$($generics)*> MakeMut for $type {
            fn copy(&self) -> sync::Arc<Self> {
                let $value = self;
                $copy
            }

            fn move_away(real: &mut sync::Arc<Self>) {
                sync::Arc::make_mut(real);
            }
        }
    )*};
}

make_mut! {
    [T: Clone] T = |value| sync::Arc::new(value.clone());
    [T: Clone] [T] = |values| values.into();
    [] str = |text| text.into();
    [] CStr = |text| text.into();
    [] OsStr = |text| text.into();
    [] Path = |path| path.into();
}

macro_rules! from {
    ($([$($generics:tt)*] $source:ty => $target:ty;)*) => {$(
        impl<$($generics)*> From<$source> for Arc<$target> {
            #[track_caller]
            fn from(source: $source) -> Self {
                Self::made(source.into())
            }
        }
    )*};
}

from! {
    [T] T => T;
    [T: ?Sized] Box<T> => T;
    [T] Vec<T> => [T];
    [T, const N: usize] [T; N] => [T];
    [T: Clone] &[T] => [T];
    [T: Clone] &mut [T] => [T];
    [] String => str;
    [] &str => str;
    [] &mut str => str;
    [] CString => CStr;
    [] &CStr => CStr;
    [] &mut CStr => CStr;
    [] OsString => OsStr;
    [] &OsStr => OsStr;
    [] &mut OsStr => OsStr;
    [] PathBuf => Path;
    [] &Path => Path;
    [] &mut Path => Path;
}

impl<'a, B: ToOwned + ?Sized> From<Cow<'a, B>> for Arc<B>
where
    Self: From<&'a B> + From<B::Owned>,
{
    #[track_caller]
    fn from(cow: Cow<'a, B>) -> Self {
        match cow {
            Cow::Borrowed(borrowed) => Self::from(borrowed),
            Cow::Owned(owned) => Self::from(owned),
        }
    }
}

impl From<Arc<str>> for Arc<[u8]> {
    fn from(text: Arc<str>) -> Self {
        Self(text.into_real().into())
    }
}

impl<T, const N: usize> TryFrom<Arc<[T]>> for Arc<[T; N]> {
    type Error = Arc<[T]>;

    fn try_from(slice: Arc<[T]>) -> Result<Self, Arc<[T]>> {
        slice.into_real().try_into().map(Self).map_err(Arc)
    }
}

impl<T> FromIterator<T> for Arc<[T]> {
    #[track_caller]
    fn from_iter<I: IntoIterator<Item = T>>(values: I) -> Self {
        Self::made(values.into_iter().collect())
    }
}

macro_rules! default {
    ($([$($generics:tt)*] $type:ty = $source:expr;)*) => {$(
        impl<$($generics)*> Default for Arc<$type> {
            #[track_caller]
            fn default() -> Self {
                Self::from($source)
            }
        }
    )*};
}

// Not std's defaults, which share one allocation among the empty values.
default! {
    [T: Default] T = T::default();
    [T] [T] = Vec::new();
    [] str = "";
    [] CStr = c"";
}

impl<T: ?Sized> Default for Pin<Arc<T>>
where
    Arc<T>: Default,
{
    #[track_caller]
    fn default() -> Self {
        // SAFETY: the value is new, and only a method that needs the `Arc` itself can move it.
        unsafe { Pin::new_unchecked(Arc::default()) }
    }
}

impl<T: ?Sized> Deref for Arc<T> {
    type Target = T;

    #[inline(always)]
    fn deref(&self) -> &T {
        &self.0
    }
}

impl<T: ?Sized> AsRef<T> for Arc<T> {
    fn as_ref(&self) -> &T {
        self
    }
}

impl<T: ?Sized> Borrow<T> for Arc<T> {
    fn borrow(&self) -> &T {
        self
    }
}

impl<T: ?Sized + PartialEq> PartialEq for Arc<T> {
    fn eq(&self, other: &Self) -> bool {
        self.0 == other.0
    }
}

impl<T: ?Sized + Eq> Eq for Arc<T> {}

impl<T: ?Sized + PartialOrd> PartialOrd for Arc<T> {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        self.0.partial_cmp(&other.0)
    }
}

impl<T: ?Sized + Ord> Ord for Arc<T> {
    fn cmp(&self, other: &Self) -> Ordering {
        self.0.cmp(&other.0)
    }
}

impl<T: ?Sized + Hash> Hash for Arc<T> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.0.hash(state);
    }
}

macro_rules! formats {
    ($($format:ident $(if $bound:ident)?),*) => {$(
        impl<T: ?Sized $(+ fmt::$bound)?> fmt::$format for Arc<T> {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                fmt::$format::fmt(&self.0, f)
            }
        }
    )*};
}

formats!(Debug if Debug, Display if Display, Pointer);

impl<T: ?Sized + Error> Error for Arc<T> {
    fn source(&self) -> Option<&(dyn Error + 'static)> {
        self.0.source()
    }
}

type Allocated = Result<NonNull<[u8]>, AllocError>;

macro_rules! resize {
    ($($method:ident),*) => {$(
        unsafe fn $method(&self, block: NonNull<u8>, old: Layout, new: Layout) -> Allocated {
            // SAFETY: the caller's promise is about the same allocator.
            unsafe { self.0.$method(block, old, new) }
        }
    )*};
}

// SAFETY: every call goes to std's `Arc`, which is an allocator, and which moves and drops with this.
unsafe impl<T: ?Sized + Allocator> Allocator for Arc<T> {
    fn allocate(&self, layout: Layout) -> Allocated {
        self.0.allocate(layout)
    }

    fn allocate_zeroed(&self, layout: Layout) -> Allocated {
        self.0.allocate_zeroed(layout)
    }

    unsafe fn deallocate(&self, block: NonNull<u8>, layout: Layout) {
        // SAFETY: the caller's promise is about the same allocator.
        unsafe { self.0.deallocate(block, layout) }
    }

    resize!(grow, grow_zeroed, shrink);
}

impl io::Read for Arc<File> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.0.read(buffer)
    }
}

impl io::Write for Arc<File> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.0.flush()
    }
}

impl io::Seek for Arc<File> {
    fn seek(&mut self, position: io::SeekFrom) -> io::Result<u64> {
        self.0.seek(position)
    }
}

#[cfg(unix)]
mod unix {
    use super::Arc;
    use std::os::fd::{AsFd, AsRawFd, BorrowedFd, RawFd};

    impl<T: ?Sized + AsFd> AsFd for Arc<T> {
        fn as_fd(&self) -> BorrowedFd<'_> {
            self.0.as_fd()
        }
    }

    impl<T: AsRawFd> AsRawFd for Arc<T> {
        fn as_raw_fd(&self) -> RawFd {
            self.0.as_raw_fd()
        }
    }
}

#[cfg(windows)]
mod windows {
    use super::Arc;
    use std::os::windows::io::{AsHandle, AsSocket, BorrowedHandle, BorrowedSocket};

    impl<T: ?Sized + AsHandle> AsHandle for Arc<T> {
        fn as_handle(&self) -> BorrowedHandle<'_> {
            self.0.as_handle()
        }
    }

    impl<T: AsSocket> AsSocket for Arc<T> {
        fn as_socket(&self) -> BorrowedSocket<'_> {
            self.0.as_socket()
        }
    }
}
