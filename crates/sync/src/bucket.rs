//! A real remote, through `object_store`.

use std::fs::{self, DirBuilder};
use std::io::ErrorKind;
use std::os::unix::fs::DirBuilderExt;
use std::pin::pin;
use std::time::Duration;

use futures_util::{StreamExt, TryStreamExt};
use object_store::client::HttpError;
use object_store::local::LocalFileSystem;
use object_store::path::Path;
use object_store::prefix::PrefixStore;
use object_store::{ObjectMeta, ObjectStore, ObjectStoreExt};
use tokio::runtime::{Builder, Runtime};

use crate::error::Error;
use crate::location::Location;
use crate::remote::{Entry, Listing, Remote};
use crate::secrets::Secrets;
use crate::watch::Watch;
use crate::{aws, folder};

/// What S3 lists in one answer.
const PAGE_ENTRIES: usize = 1000;
const HEED_STOP_EVERY: Duration = Duration::from_millis(200);

/// A folder, or a prefix in S3. Many threads may use it at once.
pub struct Bucket<'a> {
    location: Location,
    objects: Box<dyn ObjectStore>,
    runtime: Runtime,
    watch: &'a Watch,
}

impl<'a> Bucket<'a> {
    /// A folder that is missing is made if `may_create`, though not the folders above it: they may be on a drive that
    /// is not mounted. A request ends as soon as `watch` is stopped.
    pub fn open(
        location: &Location,
        secrets: &Secrets,
        may_create: bool,
        watch: &'a Watch,
    ) -> Result<Self, Error> {
        let unreachable = |cause: String| Error::Unreachable { remote: location.to_string(), cause };
        let objects: Box<dyn ObjectStore> = match location {
            Location::Folder(path) => {
                let made = if may_create { DirBuilder::new().mode(0o700).create(path) } else { Ok(()) };
                match made {
                    Err(cause) if cause.kind() == ErrorKind::NotFound => {
                        return Err(unreachable("the folder above it is missing".to_owned()));
                    }
                    Err(cause) if !path.exists() => {
                        return Err(Error::Refused(format!("{location}: {cause}")));
                    }
                    _ if !path.exists() => return Err(unreachable("the folder is missing".to_owned())),
                    _ if !path.is_dir() => return Err(Error::Refused(format!("{location} is not a folder"))),
                    _ => {}
                }
                let files =
                    LocalFileSystem::new_with_prefix(path).map_err(|cause| unreachable(cause.to_string()))?;
                Box::new(files.with_fsync(true))
            }
            Location::S3 { bucket, prefix } => {
                let prefix =
                    Path::parse(prefix).map_err(|cause| Error::Refused(format!("{location}: {cause}")))?;
                Box::new(PrefixStore::new(aws::client(bucket, secrets)?, prefix))
            }
        };
        let runtime = Builder::new_current_thread().enable_all().build();
        let runtime = runtime.map_err(|cause| Error::Refused(format!("cannot start a sync: {cause}")))?;
        Ok(Self { location: location.clone(), objects, runtime, watch })
    }

    /// What `request` gives, or `None` if its object is not there.
    fn ask<T>(&self, request: impl Future<Output = object_store::Result<T>>) -> Result<Option<T>, Error> {
        self.runtime.block_on(async {
            let mut request = pin!(request);
            loop {
                self.watch.go_on()?;
                match tokio::time::timeout(HEED_STOP_EVERY, &mut request).await {
                    Ok(Ok(answer)) => return Ok(Some(answer)),
                    Ok(Err(object_store::Error::NotFound { .. })) => return Ok(None),
                    Ok(Err(error)) => return Err(self.explain(&error)),
                    Err(_is_still_under_way) => {}
                }
            }
        })
    }

    fn explain(&self, error: &object_store::Error) -> Error {
        let first: &dyn std::error::Error = error;
        let causes = Vec::from_iter(std::iter::successors(Some(first), |cause| cause.source()));
        let (remote, cause) = (self.name(), causes[causes.len() - 1].to_string());
        if causes.iter().any(|cause| cause.is::<HttpError>()) && !cause.contains("certificate") {
            return Error::Unreachable { remote, cause };
        }
        let code =
            cause.split_once("<Code>").and_then(|(_, rest)| rest.split_once('<')).map(|(code, _)| code);
        Error::Refused(match code {
            Some("NoSuchBucket") => return self.missing(),
            Some(
                code @ ("InvalidAccessKeyId" | "SignatureDoesNotMatch" | "ExpiredToken" | "InvalidToken"),
            ) => {
                format!("{remote} does not accept the AWS keys ({code}); check or renew them")
            }
            Some("AccessDenied") => {
                format!(
                    "{remote} denies access; the AWS keys must allow listing, getting, putting and deleting there"
                )
            }
            _ => format!("cannot use {remote}: {cause}"),
        })
    }

    fn missing(&self) -> Error {
        Error::Refused(format!("{} does not exist; create the bucket first", self.location))
    }
}

impl Remote for Bucket<'_> {
    fn name(&self) -> String {
        self.location.to_string()
    }

    fn list(&self, is_whole_wanted: bool) -> Result<Listing, Error> {
        if let Location::Folder(path) = &self.location {
            let refused = |cause| Error::Refused(format!("cannot list {}: {cause}", self.location));
            return Ok(Listing { entries: folder::entries(path).map_err(refused)?, is_whole: true });
        }
        let limit = if is_whole_wanted { usize::MAX } else { PAGE_ENTRIES };
        let listed = self.ask(self.objects.list(None).take(limit).try_collect::<Vec<ObjectMeta>>())?;
        let entry = |object: ObjectMeta| Entry { name: object.location.to_string(), bytes: object.size };
        let entries = Vec::from_iter(listed.ok_or_else(|| self.missing())?.into_iter().map(entry));
        Ok(Listing { is_whole: entries.len() < limit, entries })
    }

    fn get(&self, name: &str) -> Result<Option<Vec<u8>>, Error> {
        if let Location::Folder(folder) = &self.location {
            let path = folder.join(name);
            return match fs::read(&path) {
                Ok(bytes) => Ok(Some(bytes)),
                Err(cause) if cause.kind() == ErrorKind::NotFound => Ok(None),
                Err(cause) => {
                    Err(Error::Unreadable { object: path.display().to_string(), cause: cause.to_string() })
                }
            };
        }
        self.ask(async { Ok(self.objects.get(&name.into()).await?.bytes().await?.into()) })
    }

    fn put(&self, name: &str, bytes: Vec<u8>) -> Result<(), Error> {
        match self.ask(self.objects.put(&name.into(), bytes.into()))? {
            Some(_) => Ok(()),
            None => Err(self.missing()),
        }
    }

    fn delete(&self, name: &str) -> Result<(), Error> {
        self.ask(self.objects.delete(&name.into()))?;
        Ok(())
    }
}
