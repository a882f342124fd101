"""The Lambda functions, each with its own role, log group and choice of layers."""

from collections.abc import Mapping

from aws_cdk import Aws, Duration, RemovalPolicy
from aws_cdk import aws_iam as iam
from aws_cdk import aws_lambda as lambda_
from aws_cdk import aws_logs as logs
from constructs import Construct

from infra.function_specs import Access, FunctionSpec
from infra.grants import Allow, Grant
from infra.nag import accept, accept_wildcards
from infra.packaging.build import Build, Package
from infra.packaging.layers import LIBRARIES, MODEL_FOLDER
from infra.packaging.tools import PYTHON_VERSION
from infra.settings import Settings
from reverie.aws.environment import STREAMING_FUNCTIONS, STREAMING_PORT, Variable

_RUNTIME = lambda_.Runtime(f"python{PYTHON_VERSION}", lambda_.RuntimeFamily.PYTHON)
_WEB_ADAPTER = f"arn:aws:lambda:{Aws.REGION}:753240598075:layer:LambdaAdapterLayerX86:27"
_WEB_ADAPTER_VARIABLES = {
    "AWS_LAMBDA_EXEC_WRAPPER": "/opt/bootstrap",
    "AWS_LWA_INVOKE_MODE": "response_stream",
    "AWS_LWA_PORT": str(STREAMING_PORT),
    # If the first load of the layers takes over ten seconds, Lambda would otherwise start it again.
    "AWS_LWA_ASYNC_INIT": "true",
}


class Functions(Construct):
    def __init__(
        self,
        scope: Construct,
        settings: Settings,
        specs: Mapping[str, FunctionSpec],
        build: Build,
        grants: Mapping[Access, Grant],
        variables: Mapping[str, str],
    ) -> None:
        """Every function gets `variables`, besides those of its grants."""
        super().__init__(scope, "Functions")
        self._settings = settings
        accept(self, "L1", because="The layers are compiled for, and tested on, one version of Python.")
        self._layers = {name: self._layer(name, package) for name, package in build.layers.items()}
        self._web_adapter = lambda_.LayerVersion.from_layer_version_arn(
            self, "WebAdapter", settings.web_adapter_layer or _WEB_ADAPTER
        )
        self.by_name = {
            name: self._function(
                name, spec, build.functions[name], [grants[a] for a in spec.access], variables
            )
            for name, spec in specs.items()
        }

    def _layer(self, name: str, package: Package) -> lambda_.LayerVersion:
        return lambda_.LayerVersion(
            self,
            f"{name}Layer",
            layer_version_name=f"{self._settings.stack_name}-{name}",
            description=LIBRARIES[name].description if name in LIBRARIES else "Reverie's own code",
            code=_code(package),
        )

    def _function(
        self, name: str, spec: FunctionSpec, code: Package, grants: list[Grant], shared: Mapping[str, str]
    ) -> lambda_.Function:
        scope, full_name = Construct(self, name), f"{self._settings.stack_name}-{name}"
        log_group = logs.CfnLogGroup(
            scope,
            "Logs",
            log_group_name=f"/aws/lambda/{full_name}",
            retention_in_days=self._settings.log_days,
        )
        log_group.apply_removal_policy(RemovalPolicy.DESTROY)
        role = iam.Role(scope, "Role", assumed_by=iam.ServicePrincipal("lambda.amazonaws.com"))
        # It cannot make a log group, so a late line never revives one that would block a new stack.
        logging = Allow("logs:CreateLogStream logs:PutLogEvents", [log_group.attr_arn])
        for allow in (logging, *(allow for grant in grants for allow in grant.allows)):
            role.add_to_policy(iam.PolicyStatement(actions=allow.actions.split(), resources=allow.resources))
            accept_wildcards(role, allow.resources, because=allow.wildcard_reason)
        accept_wildcards(role, ["*"], because="X-Ray's actions and ListStreams take no resource.")

        variables = {**shared, **{key: value for grant in grants for key, value in grant.variables.items()}}
        if Access.CALL_MODELS in spec.access:
            variables[Variable.MODEL_DIR] = f"/opt/{MODEL_FOLDER}"
        layers: list[lambda_.ILayerVersion] = [self._layers[layer] for layer in spec.layers]
        if streams := name in STREAMING_FUNCTIONS:
            variables |= _WEB_ADAPTER_VARIABLES
            layers.append(self._web_adapter)
        return lambda_.Function(
            scope,
            "Function",
            function_name=full_name,
            runtime=_RUNTIME,
            architecture=lambda_.Architecture.X86_64,
            code=_code(code),
            handler="run.sh" if streams else "handler.handler",
            layers=layers,
            role=role,
            environment={str(key): value for key, value in variables.items()},
            memory_size=spec.megabytes,
            timeout=Duration.seconds(spec.seconds),
            log_group=logs.LogGroup.from_log_group_name(scope, "LogsByName", log_group.ref),
            tracing=lambda_.Tracing.ACTIVE,
        )


def _code(package: Package) -> lambda_.Code:
    return lambda_.Code.from_asset(str(package.archive), asset_hash=package.folder.name)
