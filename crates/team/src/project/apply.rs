//! Writes changes into the user's tree as a transaction.
//!
//! Before the first file is touched, a journal on disk holds all that will be replaced. It stays
//! until it is undone, so no failure, signal or crash can lose a byte.

use std::collections::{BTreeMap, HashSet};
use std::fs::{self, File};
use std::path::{Component, Path, PathBuf};

use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use tokio_util::sync::CancellationToken;

use super::changes::{Blobs, Change, Changes, Content};
use super::files;
use super::write::{Access, DRAFT, Edits};
use crate::error::{At, Error, Result};
use crate::stored;

const VERSION: u32 = 1;
const JOURNAL: &str = "journal.json";

/// The user's tree, with the journals of what was applied to it.
#[derive(Debug, Clone)]
pub struct Tree {
    root: PathBuf,
    /// It has a numbered folder for each apply.
    journals: PathBuf,
}

#[derive(Debug, Serialize, Deserialize)]
struct Journal {
    version: u32,
    what: String,
    /// False while the tree may hold only a part of the changes.
    is_whole: bool,
    /// The changes that lead back. Their contents lie beside the journal.
    back: Changes,
    files: BTreeMap<String, Access>,
    /// The folders above the files; `None` for those that did not exist.
    folders: BTreeMap<PathBuf, Option<Access>>,
    #[serde(skip)]
    folder: PathBuf,
}

/// What an undo did.
#[derive(Debug, Clone, Serialize)]
pub struct Undone {
    /// The words that were given to [`Tree::apply`].
    pub what: String,
    pub files: usize,
    /// Where the newer work that was in the way now is.
    pub kept: Vec<PathBuf>,
}

/// Closing the file would not free it while a child that is being started still has a copy.
struct Lock(File);

impl Drop for Lock {
    fn drop(&mut self) {
        let _ = self.0.unlock();
    }
}

impl Tree {
    /// `root` has its links resolved, and `state` is the folder for state.
    pub fn at(root: &Path, state: &Path) -> Self {
        let name = sayso_system::sha256(root.as_os_str().as_encoded_bytes());
        Self { root: root.to_owned(), journals: state.join("applied").join(name) }
    }

    /// Makes all of `changes` or none, and returns how many files were written or removed. An apply
    /// that a crash cut short is undone first.
    ///
    /// # Errors
    /// The tree is as it was after any but [`Error::HalfApplied`]. [`Error::NewerWork`] names files
    /// that have changed since the snapshot.
    pub fn apply(
        &self,
        what: &str,
        changes: &Changes,
        blobs: &Blobs,
        cancel: &CancellationToken,
    ) -> Result<usize> {
        let _lock = self.lock()?;
        if let Some(journal) = self.newest()?.filter(|journal| !journal.is_whole) {
            self.take_back(journal, false).map_err(|cause| Error::HalfApplied(cause.into()))?;
        }
        let glances: BTreeMap<_, _> = changes.keys().map(|it| (&**it, self.glance(it))).collect();
        let (due, newer) = self.compare(changes, cancel)?;
        if !newer.is_empty() {
            return Err(Error::NewerWork(newer));
        }
        if due.is_empty() {
            return Ok(0);
        }
        let mut journal = self.begin(what, &due, cancel)?;
        let (edits, mut touched) = (Edits::of(&self.root, &due), HashSet::new());
        let made = edits.make(&self.root, blobs, &mut |name| {
            go_on(cancel)?;
            if self.glance(name).is_some_and(|now| glances.get(name) != Some(&Some(now))) {
                return Err(Error::NewerWork(vec![name.to_owned()]));
            }
            touched.insert(name);
            Ok(())
        });
        let made = made.and_then(|()| go_on(cancel)).and_then(|()| {
            edits.prune(&self.root);
            journal.is_whole = true;
            journal.save()
        });
        let Err(cause) = made else { return Ok(due.len()) };
        journal.back.retain(|name, _| touched.contains(&**name));
        Err(match (self.take_back(journal, true), cause) {
            (Err(_), cause) => Error::HalfApplied(cause.into()),
            (Ok(_), cause @ (Error::Cancelled | Error::NewerWork(_))) => cause,
            (Ok(_), cause) => Error::NotApplied(cause.into()),
        })
    }

    /// Takes back the newest apply that stands, whole or not. With `force`, newer work in its files
    /// is moved to `NAME.newer`.
    ///
    /// # Errors
    /// [`Error::NewerThanApply`], with nothing changed. After any other it can be run again.
    pub fn undo(&self, force: bool) -> Result<Undone> {
        let _lock = self.lock()?;
        let none = || Error::Setting("nothing has been applied here that could be undone".into());
        self.take_back(self.newest()?.ok_or_else(none)?, force)
    }

    /// Whether a crash has left a part of an apply in the tree.
    pub fn is_half_applied(&self) -> bool {
        self.newest().is_ok_and(|journal| journal.is_some_and(|journal| !journal.is_whole))
    }

    fn lock(&self) -> Result<Lock> {
        files::private_folder(&self.journals)?;
        let path = self.journals.join("lock");
        let lock = sayso_system::private_file().create(true).write(true).open(&path).at(&path)?;
        match lock.try_lock() {
            Err(fs::TryLockError::WouldBlock) => {
                Err(Error::Setting("another `sayso solve` is writing to this project".into()))
            }
            // Some network file systems have no locks.
            _ => Ok(Lock(lock)),
        }
    }

    /// The numbers of the applies, oldest first.
    fn numbers(&self) -> Vec<u64> {
        let entries = fs::read_dir(&self.journals).into_iter().flatten().flatten();
        let mut numbers: Vec<_> =
            entries.filter_map(|entry| entry.file_name().to_str()?.parse().ok()).collect();
        numbers.sort_unstable();
        numbers
    }

    /// A folder without a journal is from an apply that touched nothing.
    fn newest(&self) -> Result<Option<Journal>> {
        for number in self.numbers().into_iter().rev() {
            let folder = self.journals.join(number.to_string());
            if let Some(journal) = stored::read::<Journal>(&folder.join(JOURNAL), VERSION)? {
                return Ok(Some(Journal { folder, ..journal }));
            }
        }
        Ok(None)
    }

    /// Enough of a file to notice that it was saved meanwhile.
    fn glance(&self, name: &str) -> Option<(u64, Option<std::time::SystemTime>)> {
        let found = fs::symlink_metadata(self.root.join(name)).ok().filter(|it| !it.is_dir())?;
        Some((found.len(), found.modified().ok()))
    }

    /// The file or link that stands where `path` needs a folder. A link could lead anywhere.
    fn obstacle<'a>(&self, path: &'a Path) -> Option<&'a Path> {
        let above = path.ancestors().skip(1).filter(|folder| folder.parent().is_some());
        let is_no_folder = |folder: &&Path| {
            fs::symlink_metadata(self.root.join(folder)).is_ok_and(|found| !found.is_dir())
        };
        above.filter(is_no_folder).last()
    }

    fn content(&self, path: &Path) -> Result<Option<Content>> {
        if self.obstacle(path).is_some() { Ok(None) } else { Content::read(&self.root.join(path)) }
    }

    /// The changes that the tree does not have yet, and the names of those that would lose work.
    fn compare(
        &self,
        changes: &Changes,
        cancel: &CancellationToken,
    ) -> Result<(Changes, Vec<String>)> {
        let is_removed = |path: &Path| {
            let change = path.to_str().and_then(|path| changes.get(path));
            change.is_some_and(|gone| gone.after.is_none())
        };
        let is_inside = |part: Component<'_>| match part {
            Component::Normal(name) => !name.eq_ignore_ascii_case(".git"),
            _ => false,
        };
        let (mut due, mut newer) = (Changes::new(), Vec::new());
        for (name, change) in changes {
            go_on(cancel)?;
            let path = Path::new(name);
            if !path.components().all(is_inside) {
                return Err(Error::Damaged(path.to_owned()));
            }
            let now = self.content(path)?.map(|content| content.version());
            if now == change.after {
                continue;
            }
            let is_in_the_way = match self.obstacle(path) {
                Some(obstacle) => !is_removed(obstacle),
                None if now.is_some() => false,
                None => {
                    let below = files::survey(&self.root, path, &|_| true)?.files;
                    below.iter().any(|(inner, _)| !is_removed(inner))
                }
            };
            let as_copied = super::target_in_copy(&self.root, path).ok().map(Content::link);
            let is_untouched = now == change.before
                || as_copied.is_some_and(|link| Some(link.version()) == change.before);
            if !is_untouched || is_in_the_way {
                newer.push(name.clone());
            }
            due.insert(name.clone(), change.clone());
        }
        Ok((due, newer))
    }

    fn begin(&self, what: &str, due: &Changes, cancel: &CancellationToken) -> Result<Journal> {
        let number = self.numbers().last().map_or(1, |last| last + 1);
        let mut journal = Journal {
            version: VERSION,
            what: what.to_owned(),
            is_whole: false,
            back: Changes::new(),
            files: BTreeMap::new(),
            folders: BTreeMap::new(),
            folder: self.journals.join(number.to_string()),
        };
        let filled = self.fill(&mut journal, due, cancel);
        if filled.is_err() {
            let _ = files::remove_folder(&journal.folder);
        }
        filled.map(|()| journal)
    }

    fn fill(&self, journal: &mut Journal, due: &Changes, cancel: &CancellationToken) -> Result<()> {
        files::private_folder(&journal.folder)?;
        let found = |path: &Path| fs::symlink_metadata(self.root.join(path)).ok();
        for (name, change) in due {
            go_on(cancel)?;
            let path = Path::new(name);
            let old = self.content(path)?.map(|old| journal.blobs().put(old.kind, &old.bytes));
            journal.back.insert(name.clone(), Change::new(change.after.clone(), old.transpose()?));
            journal.files.extend(found(path).map(|old| (name.clone(), Access::of(&old))));
            for folder in path.ancestors().skip(1) {
                let old = found(folder).filter(|it| it.is_dir() && self.obstacle(folder).is_none());
                journal.folders.insert(folder.to_owned(), old.as_ref().map(Access::of));
            }
        }
        // After a power cut too, the old contents must be there if the journal is.
        let kept: Vec<_> = fs::read_dir(&journal.folder).at(&journal.folder)?.flatten().collect();
        kept.par_iter().try_for_each(|blob| go_on(cancel).and_then(|()| sync(&blob.path())))?;
        journal.save()?;
        sync(&self.journals)
    }

    fn take_back(&self, mut journal: Journal, force: bool) -> Result<Undone> {
        let is_real = |folder: &&PathBuf| self.obstacle(&folder.join(DRAFT)).is_none();
        for folder in journal.folders.keys().filter(is_real) {
            // There is one only after a failure.
            let _ = fs::remove_file(self.root.join(folder).join(DRAFT));
        }
        let (due, newer) = self.compare(&journal.back, &CancellationToken::new())?;
        if !newer.is_empty() && !force {
            return Err(Error::NewerThanApply(newer));
        }
        if std::mem::take(&mut journal.is_whole) {
            journal.save()?;
        }
        let mut edits = Edits::default();
        for (name, change) in &due {
            let access = journal.files.get(name).copied().unwrap_or_default();
            edits.files.insert(name, change.after.as_ref().map(|version| (version, access)));
        }
        let mut kept = Vec::new();
        for name in &newer {
            kept.extend(self.move_aside(Path::new(name))?);
            if due.get(name).is_some_and(|change| change.after.is_none()) {
                edits.files.remove(&**name);
            }
        }
        let old = journal.folders.iter().filter_map(|(path, old)| Some((path.clone(), (*old)?)));
        edits.folders = old.collect();
        edits.make(&self.root, &journal.blobs(), &mut |_| Ok(()))?;
        for (folder, _) in journal.folders.iter().rev().filter(|(_, old)| old.is_none()) {
            if is_real(&folder) {
                // It stays if the user has put something into it.
                let _ = fs::remove_dir(self.root.join(folder));
            }
        }
        for folder in edits.folders.keys().filter(is_real) {
            edits.make_folder(&self.root, folder)?;
        }
        let written = edits.files.iter().filter(|(_, new)| new.is_some()).map(|(name, _)| name);
        let written: Vec<_> = written.map(|name| self.root.join(name)).collect();
        // What cannot be opened, such as a link that leads nowhere, has no content to lose.
        written.par_iter().filter(|file| file.is_file()).for_each(|file| drop(sync(file)));
        fs::remove_file(journal.folder.join(JOURNAL)).at(&journal.folder)?;
        let _ = files::remove_folder(&journal.folder);
        Ok(Undone { what: journal.what, files: due.len(), kept })
    }

    /// Renames what is at `path` or in its way, and returns the new name.
    fn move_aside(&self, path: &Path) -> Result<Option<PathBuf>> {
        let path = self.obstacle(path).unwrap_or(path);
        let is_there = |path: &Path| fs::symlink_metadata(self.root.join(path)).is_ok();
        if !is_there(path) {
            return Ok(None);
        }
        let mut aside = path.with_added_extension("newer");
        while is_there(&aside) {
            aside.add_extension("newer");
        }
        fs::rename(self.root.join(path), self.root.join(&aside)).at(self.root.join(path))?;
        Ok(Some(aside))
    }
}

impl Journal {
    fn blobs(&self) -> Blobs {
        Blobs::at(self.folder.clone())
    }

    fn save(&self) -> Result<()> {
        let path = self.folder.join(JOURNAL);
        stored::write(&path, self)?;
        sync(&path).and_then(|()| sync(&self.folder))
    }
}

fn go_on(cancel: &CancellationToken) -> Result<()> {
    if cancel.is_cancelled() { Err(Error::Cancelled) } else { Ok(()) }
}

/// Only Unix can do it through a file that is open for reading.
fn sync(path: &Path) -> Result<()> {
    if cfg!(unix) { File::open(path).and_then(|file| file.sync_all()).at(path) } else { Ok(()) }
}
