import { RemovalPolicy } from 'aws-cdk-lib';
import { AttributeType, BillingMode, CfnTable, ProjectionType, Table } from 'aws-cdk-lib/aws-dynamodb';
import { Grant, type IGrantable } from 'aws-cdk-lib/aws-iam';
import { Construct } from 'constructs';
import { TABLE } from '../lambdas/domain/settings/constants.ts';

export interface LedgerTableProps {
  /** The bridge's name. The table's logical id depends on nothing else. */
  readonly bridgeName: string;
}

/** The only record of what has been published. The table is kept when the stack is deleted. */
export class LedgerTable extends Construct {
  readonly table: Table;

  constructor(scope: Construct, id: string, { bridgeName }: LedgerTableProps) {
    super(scope, id);

    this.table = new Table(this, 'Table', {
      partitionKey: { name: TABLE.key, type: AttributeType.STRING },
      billingMode: BillingMode.PAY_PER_REQUEST,
      timeToLiveAttribute: TABLE.expires,
      pointInTimeRecoverySpecification: { pointInTimeRecoveryEnabled: true },
      // Only a first deployment that rolls back deletes the table.
      removalPolicy: RemovalPolicy.RETAIN_ON_UPDATE_OR_DELETE,
    });

    for (const [indexName, { partition, sort }] of Object.entries(TABLE.indexes)) {
      this.table.addGlobalSecondaryIndex({
        indexName,
        partitionKey: { name: partition, type: AttributeType.STRING },
        sortKey: { name: sort, type: AttributeType.NUMBER },
        projectionType: ProjectionType.INCLUDE,
        nonKeyAttributes: [TABLE.version],
      });
    }

    // With the default id, moving or renaming a construct would swap the ledger for an empty one.
    const resource = this.table.node.defaultChild;
    if (CfnTable.isCfnTable(resource)) resource.overrideLogicalId(`Ledger${bridgeName.replaceAll('-', '')}`);
  }

  /** Allows reading and writing single items, and querying the two indexes. It allows no delete or scan. */
  grantUse(grantee: IGrantable): void {
    const { tableArn } = this.table;
    Grant.addToPrincipal({ grantee, actions: ['dynamodb:GetItem', 'dynamodb:PutItem'], resourceArns: [tableArn] });
    Grant.addToPrincipal({
      grantee,
      actions: ['dynamodb:Query'],
      resourceArns: Object.keys(TABLE.indexes).map((index) => `${tableArn}/index/${index}`),
    });
  }
}
