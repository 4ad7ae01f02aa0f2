//! An S3 client, from the usual variables.

use std::time::Duration;

use object_store::aws::{AmazonS3, AmazonS3Builder, AmazonS3ConfigKey as Key};
use object_store::{ClientConfigKey, ClientOptions, RetryConfig};

use crate::error::Error;
use crate::secrets::Secrets;

const NO_KEYS: &str = "there are no AWS keys; set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY. For those of a profile, run \
                       `eval \"$(aws configure export-credentials --format env)\"`. For the role of an EC2 instance, set \
                       AWS_EC2_METADATA_DISABLED=false";

pub(crate) fn client(bucket: &str, secrets: &Secrets) -> Result<AmazonS3, Error> {
    let builder = builder(bucket, secrets)?;
    // This fails only if it was done before.
    #[expect(deprecated, reason = "ring's TLS is not post-quantum, but all that goes through it is")]
    let _ = rustls::crypto::ring::default_provider().install_default();
    builder.build().map_err(|cause| Error::Refused(format!("the AWS variables are not usable: {cause}")))
}

fn builder(bucket: &str, secrets: &Secrets) -> Result<AmazonS3Builder, Error> {
    // A pack can take minutes on a slow line. A failure is soon reported, since the next exchange goes on from there.
    let options = ClientOptions::new().with_timeout(Duration::from_secs(600));
    let retry =
        RetryConfig { max_retries: 3, retry_timeout: Duration::from_secs(20), ..RetryConfig::default() };
    let mut builder = AmazonS3Builder::new()
        .with_client_options(options)
        .with_retry(retry)
        .with_config(Key::DisableBulkDelete, "true")
        // Only an endpoint that says so is reached by plain HTTP, and all that is sent is encrypted.
        .with_config(Key::Client(ClientConfigKey::AllowHttp), "true");
    let mut may_ask_instance = false;
    for (name, value) in secrets.aws_variables() {
        may_ask_instance |= name == "AWS_EC2_METADATA_DISABLED" && value.eq_ignore_ascii_case("false");
        if let Ok(key) = name.to_ascii_lowercase().parse() {
            builder = builder.with_config(key, value);
        }
    }
    // With no other source, the client would ask an address that only answers in EC2, and a laptop would wait in vain.
    if !may_ask_instance && !has_credentials(&builder) {
        return Err(Error::Refused(NO_KEYS.to_owned()));
    }
    for endpoint in [Key::Endpoint, Key::S3Endpoint].iter().filter_map(|key| builder.get_config_value(key)) {
        if !reqwest::Url::parse(&endpoint).is_ok_and(|url| ["http", "https"].contains(&url.scheme())) {
            return Err(Error::Refused(format!(
                "AWS_ENDPOINT_URL should be like https://HOST, not {endpoint:?}"
            )));
        }
    }
    Ok(builder.with_bucket_name(bucket))
}

fn has_credentials(builder: &AmazonS3Builder) -> bool {
    let sources: [&[Key]; 4] = [
        &[Key::AccessKeyId, Key::SecretAccessKey],
        &[Key::WebIdentityTokenFile, Key::RoleArn],
        &[Key::ContainerCredentialsRelativeUri],
        &[Key::ContainerCredentialsFullUri, Key::ContainerAuthorizationTokenFile],
    ];
    sources.iter().any(|keys| keys.iter().all(|key| builder.get_config_value(key).is_some()))
}

/// No client is built here, so nothing is asked of any address.
#[test]
fn without_keys_or_with_a_bare_host_there_is_no_client_but_advice() {
    let refusal = |variables: &[(&str, &str)]| {
        let variables = variables.iter().map(|(name, value)| (name.to_string(), value.to_string()));
        builder("bucket", &Secrets::new(variables, None)).err().map(|error| error.to_string())
    };
    let (id, secret) = (("AWS_ACCESS_KEY_ID", "made-up"), ("AWS_SECRET_ACCESS_KEY", "made-up"));
    for variables in [&[][..], &[("AWS_PROFILE", "work")], &[id], &[id, ("AWS_SECRET_ACCESS_KEY", "")]] {
        assert_eq!(refusal(variables).unwrap(), NO_KEYS);
    }
    assert_eq!(refusal(&[id, secret, ("AWS_ENDPOINT_URL", "http://127.0.0.1:9000")]), None);
    assert!(refusal(&[id, secret, ("AWS_ENDPOINT_URL", "localhost:9000")]).unwrap().contains("https://HOST"));
}
