//! Which server certificates are accepted.

use std::sync::Arc;

use assent_core::base::without_bom;
use assent_core::{Code, Error};
use rustls::client::danger::{HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier};
use rustls::crypto::{WebPkiSupportedAlgorithms, verify_tls12_signature, verify_tls13_signature};
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, ServerName, UnixTime};
use rustls::{ClientConfig, DigitallySignedStruct, RootCertStore, SignatureScheme};

/// `roots` is a PEM file. Without it, or with `system`, a verified server needs an authority that the system trusts.
pub(super) fn client(verify: bool, roots: Option<String>) -> Result<ClientConfig, Error> {
    let bad = |why: &dyn std::fmt::Display| {
        Error::new(Code::BadFile, format!("cannot set up TLS: {why}")).with_hint(
            "`sslrootcert` names a PEM file with the certificate of the server's authority",
        )
    };
    let provider = crate::platform::tls::provider();
    let anyone = Arc::new(Anyone(provider.signature_verification_algorithms));
    let builder = ClientConfig::builder_with_provider(provider)
        .with_safe_default_protocol_versions()
        .map_err(|error| bad(&error))?;
    if !verify {
        return Ok(builder
            .dangerous()
            .with_custom_certificate_verifier(anyone)
            .with_no_client_auth());
    }
    let mut store = RootCertStore::empty();
    store.add_parsable_certificates(match roots.filter(|roots| roots != "system") {
        None => rustls_native_certs::load_native_certs().certs,
        Some(file) => {
            let text = std::fs::read_to_string(file).map_err(|error| bad(&error))?;
            CertificateDer::pem_slice_iter(without_bom(&text).as_bytes())
                .collect::<Result<_, _>>()
                .map_err(|error| bad(&error))?
        }
    });
    if store.is_empty() {
        return Err(bad(&"no root certificate was found"));
    }
    Ok(builder.with_root_certificates(store).with_no_client_auth())
}

/// What `prefer` and `require` mean to PostgreSQL's own clients: encryption, to whoever holds the certificate's key.
#[derive(Debug)]
struct Anyone(WebPkiSupportedAlgorithms);

impl ServerCertVerifier for Anyone {
    fn verify_server_cert(
        &self,
        _: &CertificateDer<'_>,
        _: &[CertificateDer<'_>],
        _: &ServerName<'_>,
        _: &[u8],
        _: UnixTime,
    ) -> Result<ServerCertVerified, rustls::Error> {
        Ok(ServerCertVerified::assertion())
    }

    fn verify_tls12_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer<'_>,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, rustls::Error> {
        verify_tls12_signature(message, certificate, signature, &self.0)
    }

    fn verify_tls13_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer<'_>,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, rustls::Error> {
        verify_tls13_signature(message, certificate, signature, &self.0)
    }

    fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
        self.0.supported_schemes()
    }
}
